//! Recognises a command that prints a credential without its name, such as `printenv DB_PASSWORD`.
//!
//! Such output looks like any other word, so only the command shows that it is a secret. The value
//! is remembered so that it can be redacted if a reply repeats it.

use super::split::{self, ShellCommand};
use crate::path::SEPARATORS;
use crate::text::is_one_of;

/// A longer script does more than fetch a value.
const LONGEST_SCRIPT: usize = 300;
/// A longer output is a listing or a document.
const LONGEST_OUTPUT: usize = 2048;
const MOST_VALUES: usize = 4;

/// A name that ends with one of these is a credential's.
const NAME_ENDINGS: &str =
    "apikey pass passphrase passwd password pgpassword pin pw secret secrets token";
/// These words mark a following `key` as a credential, as in `api-key`.
const KINDS_OF_KEY: &str = "access api encryption license master private secret signing";
/// Extensions of the files that may hold a bare value. `token.rs` is code.
const DATA_EXTENSIONS: &str = "key secret token txt";
/// These programs print a variable that they are given. Any other only uses it, as `curl` does.
const PRINTING: &str = "echo printf write-host write-output";
/// These commands print nothing, or only text from the script itself.
const QUIET: &str = ". cd echo export set source true";
/// These programs print something about a credential, such as its file's name or its hash.
const DESCRIBING: &str = "\
    basename cargo find git go ls make md5 md5sum npm pnpm pytest realpath rg sha1sum sha256sum \
    shasum stat test wc which yarn";
/// These verbs list or change credentials instead of printing one, as in `list-secrets`.
const OTHER_VERBS: &str = "add create delete list ls name put rm set";
/// These fields are stored beside a credential but are not secret, as in `{.data.username}`.
const OTHER_FIELDS: &str = "host id name port uid url user username version";
/// These programs run a script that they are given as one argument, as in `ssh host 'cmd'`.
const SHELLS: &str = "bash docker kubectl sh ssh zsh";

/// Tells whether all that a script prints is the value of a credential that it names.
pub fn is_printed_by(script: &str) -> bool {
    if script.len() > LONGEST_SCRIPT || !may_name_one(script) {
        return false;
    }
    let commands = split::commands(script);
    let mut prints_one = false;
    for pipeline in commands.split_inclusive(|command| !command.is_piped) {
        if pipeline.iter().any(is_about_something_else) {
            return false;
        }
        if pipeline.iter().any(names_one) {
            prints_one = true;
        } else if !pipeline.iter().all(|command| is_one_of(program(command), QUIET)) {
            return false;
        }
    }
    prints_one
}

/// Tells whether a file's name says that it holds a credential, as `token.txt` and `.vault_pass` do.
pub fn is_held_by(path: &str) -> bool {
    let file = path.rsplit(SEPARATORS).next().unwrap_or(path);
    if path.starts_with("/run/secrets/") && !file.contains("user") {
        return true;
    }
    match file.rsplit_once('.') {
        Some((_, "key")) => true,
        Some((stem, extension)) if is_one_of(extension, DATA_EXTENSIONS) => {
            is_name(stem) || is_name(extension)
        }
        _ => is_name(file),
    }
}

/// Returns the lines of a short output that are a single word, apart from a line number.
pub fn values_in(output: &str) -> Vec<String> {
    let mut values = Vec::new();
    if output.len() > LONGEST_OUTPUT {
        return values;
    }
    for line in output.lines() {
        let word = without_line_number(line.trim()).trim_matches(['"', '\'']);
        if !word.is_empty() && !word.contains(char::is_whitespace) && !word.ends_with(':') {
            values.push(word.to_owned());
        }
    }
    if values.len() > MOST_VALUES { Vec::new() } else { values }
}

fn without_line_number(line: &str) -> &str {
    for number in ["1\t", "1→", "1. "] {
        if let Some(rest) = line.strip_prefix(number) {
            return rest;
        }
    }
    line
}

/// Tells quickly whether a script may name a credential, so that most scripts are never split.
fn may_name_one(script: &str) -> bool {
    script.as_bytes().array_windows().any(|letters: &[u8; 3]| {
        let lower = letters.map(|letter| letter.to_ascii_lowercase());
        matches!(&lower, b"pas" | b"sec" | b"tok" | b"key" | b"pin" | b"_pw")
    })
}

fn program<'a>(command: &'a ShellCommand<'_>) -> &'a str {
    let mut words = command.words.iter();
    words.find(|word| *word != "sudo" && !word.contains('=')).map_or("true", String::as_str)
}

fn is_about_something_else(command: &ShellCommand<'_>) -> bool {
    let program = program(command);
    is_one_of(program, DESCRIBING)
        || command.words.iter().any(|word| word != program && asks_for_something_else(word))
}

/// Recognises `list-secrets` and `jsonpath={.data.username}`.
fn asks_for_something_else(argument: &str) -> bool {
    let verb = argument.split('-').next().unwrap_or(argument);
    let field = argument.trim_end_matches('}').rsplit_once(['.', '=']);
    is_one_of(verb, OTHER_VERBS) || field.is_some_and(|(_, field)| is_one_of(field, OTHER_FIELDS))
}

fn names_one(command: &ShellCommand<'_>) -> bool {
    let program = program(command);
    command.words.iter().any(|word| asks_for_one(program, word))
}

fn asks_for_one(program: &str, argument: &str) -> bool {
    if is_one_of(program, PRINTING) {
        return argument.starts_with('$') && is_name(argument);
    }
    if is_one_of(program, SHELLS) && argument.contains(' ') && !argument.contains("$(") {
        // The recursion ends, because the inner script is always shorter than the outer one.
        return is_printed_by(argument);
    }
    if program == "grep" {
        // A word in lower case is more likely a search of the code than a variable in `.env`.
        return !argument.contains(char::is_lowercase) && is_name(argument);
    }
    // `--token x` and `TOKEN=x` hand a credential over, while `-field=token` asks for one.
    let asked_for = argument.rsplit('=').next().unwrap_or(argument);
    let is_handed_over = asked_for.starts_with(['-', '$']) || argument.contains(' ');
    let is_assignment =
        argument.contains('=') && !argument.starts_with('-') && !asked_for.starts_with('{');
    !is_handed_over && !is_assignment && is_held_by(asked_for)
}

/// Recognises `DB_PASSWORD`, `print-access-token`, `{.data.password}` and `get-secret-value`.
fn is_name(name: &str) -> bool {
    let pieces = name.rsplit(|c: char| !c.is_ascii_alphanumeric());
    let mut words = pieces.filter(|word| !word.is_empty() && !is_one_of(word, "base value"));
    let Some(last) = words.next() else { return false };
    if last.eq_ignore_ascii_case("key") {
        let is_variable = name.contains("_KEY") && !name.contains("PUBL") && !name.contains("SSH_");
        return is_variable || words.next().is_some_and(|kind| is_one_of(kind, KINDS_OF_KEY));
    }
    is_one_of(last, NAME_ENDINGS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_fetches_a_credential_is_told_from_one_that_uses_it() {
        for script in [
            "docker exec db printenv POSTGRES_PASSWORD",
            "source .env && echo \"${STRIPE_KEY}\"",
            "cat ~/.config/shop/token.txt; echo",
            "kubectl get secret db -o jsonpath='{.data.password}' | base64 -d",
            "grep DB_PASSWORD= .env | cut -d= -f2",
            "vault kv get -field=password kv/db",
            "ssh web1 'printenv DB_PASSWORD'",
            "cat /run/secrets/db",
            "gcloud auth print-access-token",
        ] {
            assert!(is_printed_by(script), "{script}");
        }
        for script in [
            "curl -H \"Authorization: $TOKEN\" api.test | jq -r .id",
            "docker run -d -e POSTGRES_PASSWORD=x postgres",
            "deploy --token $TOKEN",
            "kubectl get secret -o name",
            "printenv API_TOKEN | sha256sum",
            "printenv API_TOKEN; hostname",
            "cat src/token.rs",
            "ls secrets",
            "sh -c 'a b' token.rs",
            "aws secretsmanager list-secrets",
            "kubectl get secret db -o jsonpath='{.data.username}'",
        ] {
            assert!(!is_printed_by(script), "{script}");
        }
    }
}
