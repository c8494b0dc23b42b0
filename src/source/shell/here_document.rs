//! Finds the files that a command writes from a here-document, as in `cat > notes.txt <<EOF`.

use super::intent::resolve_folder;
use super::is_temporary;
use super::split::ShellCommand;
use crate::session::Edit;
use crate::source::diff::Diff;

/// `tee` can name any number of files, and each costs a copy of the text.
const MOST_TARGETS: usize = 16;

/// Returns the edits of one command, whose `words` start with its name. It runs in `folder`, as
/// part of a script that started in `script_folder`.
pub fn edits(
    words: &[&str],
    command: &ShellCommand<'_>,
    folder: &str,
    script_folder: &str,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for target in targets(words).into_iter().take(MOST_TARGETS) {
        let resolved = resolve_folder(folder, target);
        let is_unknown = resolved.contains(['$', '`']);
        let is_scratch = is_temporary(&resolved) && !is_temporary(script_folder);
        if is_unknown || is_scratch || resolved.starts_with("/dev/") {
            continue;
        }
        let mut diff = Diff::of_file(as_file_path(&resolved).to_owned());
        diff.replace("", &command.unescaped_input());
        edits.extend(diff.finish());
    }
    edits
}

/// Returns the files that get a command's input unchanged. Only `cat` without a file and `tee` pass
/// it on.
fn targets<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut redirected = Vec::new();
    let mut operands = Vec::new();
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let Some((before, after)) = word.split_once('>') else {
            operands.push(word);
            continue;
        };
        let target = match after.trim_start_matches('>') {
            "" => words.next().unwrap_or_default(),
            attached => attached,
        };
        // A name can touch its redirection, as in `cat>file`.
        if !matches!(before, "" | "1" | "2") {
            operands.push(before);
        }
        if before != "2" && !target.is_empty() && !target.starts_with('&') {
            redirected.push(target);
        }
    }
    match operands[..] {
        ["cat"] | ["cat", "-"] => redirected,
        ["tee", ref files @ ..] => {
            redirected.extend(files.iter().filter(|file| !file.starts_with('-')));
            redirected
        }
        _ => Vec::new(),
    }
}

/// Takes off the slashes that [`resolve_folder`] puts around a path.
fn as_file_path(resolved: &str) -> &str {
    let path = resolved.trim_end_matches('/');
    let has_other_root = path.starts_with("/~") || path.get(2..3) == Some(":");
    if has_other_root { &path[1..] } else { path }
}
