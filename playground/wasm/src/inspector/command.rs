//! Builds the `truecast why` command that runs the same query as the inspector.

use std::fmt::Display;

use truecast::Vec3;

pub(super) struct Command(Vec<String>);

impl Command {
    pub(super) fn why(path: &str) -> Self {
        let here = if path.starts_with('-') { "./" } else { "" };
        Self(vec![format!("truecast why {}", shell_word(&format!("{here}{path}")))])
    }

    pub(super) fn flag(&mut self, name: &str, is_set: bool) {
        self.0.extend(is_set.then(|| format!("--{name}")));
    }

    /// Adds an option whose numbers are printed with enough digits to round-trip exactly.
    pub(super) fn numbers(&mut self, option: &str, values: impl IntoIterator<Item = impl Display>) {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        self.0.push(format!("--{option} {}", values.join(",")));
    }

    pub(super) fn vector(&mut self, option: &str, vector: Vec3) {
        self.numbers(option, vector.to_array());
    }

    pub(super) fn text(&mut self, option: &str, text: &str) {
        let joint = if text.starts_with('-') { '=' } else { ' ' };
        self.0.push(format!("--{option}{joint}{}", shell_word(text)));
    }

    pub(super) fn line(&self) -> String {
        self.0.join(" ")
    }
}

/// Quotes text as one word for a POSIX shell. Control characters are escaped, since a terminal would act on them as
/// they are pasted.
fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte)) {
        return text.to_owned();
    }
    let mut word = String::from("'");
    for letter in text.chars() {
        match letter {
            '\'' => word += r"'\''",
            _ if letter.is_control() => {
                let bytes: String = letter.to_string().bytes().map(|byte| format!(r"\x{byte:02x}")).collect();
                word += &format!("'$'{bytes}''");
            }
            _ => word.push(letter),
        }
    }
    word + "'"
}
