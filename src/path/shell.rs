//! Quotes paths for use in a shell command.
//!
//! On Windows the same line may be given to Git Bash or to PowerShell, so it must suit both.

use super::{is_windows_path, with_forward_slashes, without_verbatim_prefix};

/// Quotes a program's absolute path for use as the first word of a command.
pub fn program(path: &str) -> String {
    if is_windows_path(path) {
        quote_for_windows(path)
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}

/// Returns a shell line that changes to `folder` and then runs `command`.
pub fn in_folder(folder: &str, command: &str) -> String {
    if !is_windows_path(folder) {
        return format!("cd {} && {command}", shell_escape::unix::escape(folder.into()));
    }
    // PowerShell's `cd` reads brackets and backticks as wildcard syntax, except after `-L`
    // (`-LiteralPath`). Bash's `cd` accepts `-L` too, where it changes nothing.
    let literal_flag = if folder.contains(['[', '`']) { "-L " } else { "" };
    // The commands are joined by `;`, since the PowerShell that comes with Windows has no `&&`.
    format!("cd {literal_flag}{}; {command}", quote_for_windows(folder))
}

/// Quotes an absolute path so that bash and PowerShell read it alike, as in `C:/'My Tools/a.exe'`.
///
/// The text up to and including the first slash stays outside the quotes, because PowerShell reads
/// a word that starts with a quote as a string and does not run it.
fn quote_for_windows(path: &str) -> String {
    let path = with_forward_slashes(&without_verbatim_prefix(path));
    let (root, rest) = path.split_at(path.find('/').map_or(0, |slash| slash + 1));
    if rest.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        return path;
    }
    let mut word = root.to_owned();
    let chars: Vec<char> = rest.chars().collect();
    for run in chars.chunk_by(|a, b| is_single_quote(*a) == is_single_quote(*b)) {
        // Single quotes are wrapped in double quotes, and all other text in single quotes. The two
        // shells have no escape for a single quote in common.
        let delimiter = if is_single_quote(run[0]) { '"' } else { '\'' };
        word.push(delimiter);
        word.extend(run);
        word.push(delimiter);
    }
    word
}

/// Tells whether a character is a single quote to PowerShell, which counts curly quotes too.
fn is_single_quote(c: char) -> bool {
    "'‘’‚‛".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_never_starts_with_a_quote() {
        for (path, word) in [
            (r"C:\tools\sessnote.exe", "C:/tools/sessnote.exe"),
            (r"\\?\C:\a b\$x.exe", "C:/'a b/$x.exe'"),
            (r"C:\Users\O'Neil\s.exe", r#"C:/'Users/O'"'"'Neil/s.exe'"#),
            (r"\\?\UNC\nas\my tools\s.exe", "/'/nas/my tools/s.exe'"),
            ("/opt/it's/sessnote", r"'/opt/it'\''s/sessnote'"),
        ] {
            assert_eq!(program(path), word);
        }
    }

    #[test]
    fn a_folder_is_entered_as_its_own_system_would() {
        for (folder, line) in [
            ("/home/dev/my shop", "cd '/home/dev/my shop' && go"),
            (r"C:\code\shop", "cd C:/code/shop; go"),
            (r"C:\code\[old]", "cd -L C:/'code/[old]'; go"),
        ] {
            assert_eq!(in_folder(folder, "go"), line);
        }
    }
}
