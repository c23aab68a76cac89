//! Help, completions and the manual.

use std::path::Path;

use crate::harness::Folder;

#[test]
fn the_help_of_every_command_has_an_example() {
    let folder = Folder::new();
    let help = folder.run("--help");
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"cast"));
    for command in commands {
        let help = folder.run(&format!("{command} --help"));
        assert!(help.split_once("Example").unwrap().1.contains(&format!("truecast {command} ")), "{help}");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().run(&format!("completions {shell}")).contains("per-object"), "{shell}");
    }
}

/// Runs each `$ truecast` line of the manual on the samples, and compares what it prints.
#[test]
fn the_manual_shows_real_output() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = Folder::new();
    std::fs::create_dir(folder.path("samples")).unwrap();
    for sample in std::fs::read_dir(root.join("samples")).unwrap().map(Result::unwrap) {
        std::fs::copy(sample.path(), folder.path("samples").join(sample.file_name())).unwrap();
    }
    let read = |page| std::fs::read_to_string(root.join(format!("docs/{page}.md"))).unwrap();
    let manual = ["cli", "measure", "wiring", "txrf"].map(read).concat().replace('\r', "");
    let examples: Vec<_> = manual.split("$ truecast ").skip(1).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let (arguments, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
        assert_eq!(folder.run(arguments).trim_end(), shown.trim_end(), "{arguments}");
    }
}
