//! The text of a drawing: its code page, and the escapes for characters outside that.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, WINDOWS_1252};

use super::tags::{Storage, Tags};

/// An encoding by its usual name, or by a drawing's name for it, such as `ANSI_936`.
pub(super) fn named(name: &str) -> Option<&'static Encoding> {
    let name = name.trim().to_ascii_lowercase();
    let found = match name.trim_start_matches(|c: char| !c.is_ascii_digit()) {
        "932" => Some(SHIFT_JIS),
        "936" => Some(GBK),
        "949" | "5601" => Some(EUC_KR),
        "950" => Some(BIG5),
        page => [&name, &format!("windows-{page}"), &format!("cp{page}")]
            .into_iter()
            .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())),
    };
    found.filter(|encoding| encoding.is_ascii_compatible())
}

/// The encoding of a file's text, or `None` if it matters and the code page is unknown.
///
/// From AutoCAD 2007 on text is UTF-8, and before that it is in the code page, but many programs ignore the rule.
pub(super) fn detect(tags: &Tags, is_unicode_version: bool, page: Option<&str>) -> Option<&'static Encoding> {
    let declared = page.map_or(Some(WINDOWS_1252), named);
    let texts =
        tags.list.iter().filter(|tag| Storage::of(tag.code) == Storage::Text).map(|tag| tags.raw(tag));
    let (mut valid, mut invalid) = (0, 0);
    for text in texts.filter(|text| !text.is_ascii()) {
        // A Chinese or Japanese character of two bytes can pass for UTF-8, as a character that those languages lack.
        let is_two_byte_page = !is_unicode_version && declared.is_some_and(|page| !page.is_single_byte());
        let is_likely = |text: &str| !is_two_byte_page || text.chars().any(|c| c >= '\u{800}');
        *if std::str::from_utf8(text).is_ok_and(is_likely) { &mut valid } else { &mut invalid } += 1;
    }
    if valid >= invalid { Some(UTF_8) } else { declared }
}

pub(super) fn decode(bytes: &[u8], encoding: &'static Encoding) -> String {
    let decoded = encoding.decode_without_bom_handling(bytes).0;
    let (mut text, mut rest) = (String::new(), &*decoded);
    while let Some(at) = rest.find('\\') {
        text += &rest[..at];
        let (character, length) = escaped(&rest[at..]).unwrap_or(('\\', 1));
        text.push(character);
        rest = &rest[at + length..];
    }
    text + rest
}

/// The character that `\U+7535` or `\M+5B5E7` stands for, and the length of the escape.
fn escaped(text: &str) -> Option<(char, usize)> {
    let hex = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    if text.starts_with("\\U+") {
        return Some((char::from_u32(hex(3)?.into())?, 7));
    }
    let page = match text.get(..4)? {
        "\\M+1" => SHIFT_JIS,
        "\\M+2" => BIG5,
        "\\M+3" => EUC_KR,
        "\\M+5" => GBK,
        _ => return None,
    };
    Some((page.decode_without_bom_handling(&hex(4)?.to_be_bytes()).0.chars().next()?, 8))
}
