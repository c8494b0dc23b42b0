//! Finds the files that a command writes from a here-document, as in `cat > notes.txt <<EOF`.

use super::intent::resolve_folder;
use super::is_temporary;
use super::split::ShellCommand;
use crate::session::Edit;
use crate::source::diff::Diff;

/// At most this many files are recorded for one command. `tee` can name any number of files, and
/// each needs its own copy of the text.
const MAX_TARGET_FILES: usize = 16;

/// Returns an edit for each file to which `command` writes its here-document. `words` are the
/// command's words from the program's name on. The command runs in `folder`, as part of a script
/// that started in `script_folder`.
///
/// Devices are left out, and so are paths that the shell would expand (with `$` or a backtick).
/// Temporary files are left out too, unless the script itself started in a temporary folder.
pub fn edits(
    words: &[&str],
    command: &ShellCommand<'_>,
    folder: &str,
    script_folder: &str,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for target in target_files(words).into_iter().take(MAX_TARGET_FILES) {
        let resolved = resolve_folder(folder, target);
        let is_unknown = resolved.contains(['$', '`']);
        let is_throwaway = is_temporary(&resolved) && !is_temporary(script_folder);
        if is_unknown || is_throwaway || resolved.starts_with("/dev/") {
            continue;
        }
        let mut diff = Diff::of_file(as_file_path(&resolved).to_owned());
        diff.replace("", &command.unescaped_input());
        edits.extend(diff.finish());
    }
    edits
}

/// Returns the files to which a command copies its standard input unchanged. Only two such commands
/// are recognised: `tee`, and `cat` with no file to read.
fn target_files<'a>(words: &[&'a str]) -> Vec<&'a str> {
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
        // The text before `>` is a word of its own, as in `cat>file`, unless it is the number of
        // standard output (1) or standard error (2).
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

/// Removes the slashes that [`resolve_folder`] adds to a path: the last one always, and the first
/// one before `~` or a drive letter. So `/C:/a.txt/` becomes `C:/a.txt`.
fn as_file_path(resolved: &str) -> &str {
    let path = resolved.trim_end_matches('/');
    let has_other_root = path.starts_with("/~") || path.get(2..3) == Some(":");
    if has_other_root { &path[1..] } else { path }
}
