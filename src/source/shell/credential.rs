//! Recognises a shell command that prints the bare value of a credential, such as
//! `printenv DB_PASSWORD`.
//!
//! Such output looks like any other word, so only the command shows that it is a secret. Callers
//! remember the value, so that it can be redacted if the assistant repeats it.

use super::split::{self, ShellCommand};
use crate::path::SEPARATORS;
use crate::text::is_one_of;

/// A script longer than this is assumed to do more than print a credential.
const MAX_SCRIPT_BYTES: usize = 300;
/// Output longer than this is assumed to be a listing or a document, and not a credential.
const MAX_OUTPUT_BYTES: usize = 2048;
/// Output with more one-word lines than this is assumed to be a listing.
const MAX_VALUES: usize = 4;

/// A name whose last word is one of these names a credential, as `DB_PASSWORD` does. Like the lists
/// below, this one is separated by spaces and is matched in any case.
const NAME_ENDINGS: &str =
    "apikey pass passphrase passwd password pgpassword pin pw secret secrets token";
/// These words mark a following `key` as a credential, as in `api-key`.
const KINDS_OF_KEY: &str = "access api encryption license master private secret signing";
/// The extensions of files that may hold a bare credential. So `token.txt` counts, and `token.rs`
/// does not.
const DATA_EXTENSIONS: &str = "key secret token txt";
/// These programs print a variable that is passed to them, as in `echo $TOKEN`. Any other program,
/// such as `curl`, is assumed to use the variable without printing it.
const PRINTING_PROGRAMS: &str = "echo printf write-host write-output";
/// These commands are assumed to print nothing, or only text from the script itself.
const QUIET_COMMANDS: &str = ". cd echo export set source true";
/// These programs are assumed never to print a credential's value, even if an argument names one.
/// They print other things, such as file names, hashes or test results.
const DESCRIBING_PROGRAMS: &str = "\
    basename cargo find git go ls make md5 md5sum npm pnpm pytest realpath rg sha1sum sha256sum \
    shasum stat test wc which yarn";
/// These verbs list or change credentials and do not print their values, as in `list-secrets`.
const NON_READING_VERBS: &str = "add create delete list ls name put rm set";
/// These fields are stored beside a credential but are not secret, as in `{.data.username}`.
const NON_SECRET_FIELDS: &str = "host id name port uid url user username version";
/// These programs run a script that they are given as one argument, as in `ssh host 'cmd'`.
const SHELLS: &str = "bash docker kubectl sh ssh zsh";

/// Guesses, from the names of its programs and arguments, whether a script prints the value of a
/// credential. Apart from that value, the script may print only text that it spells out, such as a
/// label. The result is false for a script longer than `MAX_SCRIPT_BYTES`.
pub fn is_printed_by(script: &str) -> bool {
    if script.len() > MAX_SCRIPT_BYTES || !may_name_credential(script) {
        return false;
    }
    let commands = split::commands(script);
    let mut prints_credential = false;
    for pipeline in commands.split_inclusive(|command| !command.is_piped) {
        if pipeline.iter().any(prints_non_secret) {
            return false;
        }
        if pipeline.iter().any(requests_credential) {
            prints_credential = true;
        } else if !pipeline.iter().all(|command| is_one_of(program(command), QUIET_COMMANDS)) {
            return false;
        }
    }
    prints_credential
}

/// Tells whether a file's path suggests that it holds a credential, as `token.txt` and
/// `.vault_pass` do.
pub fn is_held_by(path: &str) -> bool {
    let file = path.rsplit(SEPARATORS).next().unwrap_or(path);
    // Docker mounts secrets in this folder. A file such as `db_user` holds only a user name.
    if path.starts_with("/run/secrets/") && !file.contains("user") {
        return true;
    }
    match file.rsplit_once('.') {
        Some((_, "key")) => true,
        Some((stem, extension)) if is_one_of(extension, DATA_EXTENSIONS) => {
            is_credential_name(stem) || is_credential_name(extension)
        }
        _ => is_credential_name(file),
    }
}

/// Returns the possible credentials in a command's output: each line that is a single word, without
/// its quotes. A label such as `Password:` is left out. Returns nothing if the output is too long
/// or has too many such lines.
pub fn values_in(output: &str) -> Vec<String> {
    let mut values = Vec::new();
    if output.len() > MAX_OUTPUT_BYTES {
        return values;
    }
    for line in output.lines() {
        let word = without_line_number(line.trim()).trim_matches(['"', '\'']);
        if !word.is_empty() && !word.contains(char::is_whitespace) && !word.ends_with(':') {
            values.push(word.to_owned());
        }
    }
    if values.len() > MAX_VALUES { Vec::new() } else { values }
}

/// Removes the number that an agent's file-reading tool puts before the first line of a file.
fn without_line_number(line: &str) -> &str {
    for number in ["1\t", "1→", "1. "] {
        if let Some(rest) = line.strip_prefix(number) {
            return rest;
        }
    }
    line
}

/// Tells quickly whether a script may name a credential, by looking for `pw` or for three letters
/// of a word such as `password` or `token`. Most scripts have none, and so are never parsed.
fn may_name_credential(script: &str) -> bool {
    script.as_bytes().array_windows().any(|letters: &[u8; 3]| {
        let lower = letters.map(|letter| letter.to_ascii_lowercase());
        matches!(&lower, b"pas" | b"sec" | b"tok" | b"key" | b"pin" | [_, b'p', b'w'])
    })
}

/// Returns the program that a command runs, after any `sudo` and assignments. A command with no
/// program counts as `true`, which prints nothing.
fn program<'a>(command: &'a ShellCommand<'_>) -> &'a str {
    let mut words = command.words.iter();
    words.find(|word| *word != "sudo" && !word.contains('=')).map_or("true", String::as_str)
}

/// Guesses whether a command prints something other than a credential's value, such as a hash, a
/// list of names or a user name.
fn prints_non_secret(command: &ShellCommand<'_>) -> bool {
    let program = program(command);
    is_one_of(program, DESCRIBING_PROGRAMS)
        || command.words.iter().any(|word| word != program && argument_requests_non_secret(word))
}

/// Tells whether an argument asks for something other than a credential's value, as `list-secrets`
/// and `jsonpath={.data.username}` do.
fn argument_requests_non_secret(argument: &str) -> bool {
    let verb = argument.split('-').next().unwrap_or(argument);
    let field = argument.trim_end_matches('}').rsplit_once(['.', '=']);
    is_one_of(verb, NON_READING_VERBS)
        || field.is_some_and(|(_, field)| is_one_of(field, NON_SECRET_FIELDS))
}

/// Tells whether any word of a command asks for a credential's value to be printed.
fn requests_credential(command: &ShellCommand<'_>) -> bool {
    let program = program(command);
    command.words.iter().any(|word| argument_requests_credential(program, word))
}

/// Guesses whether `argument` makes `program` print a credential's value.
fn argument_requests_credential(program: &str, argument: &str) -> bool {
    if is_one_of(program, PRINTING_PROGRAMS) {
        return argument.starts_with('$') && is_credential_name(argument);
    }
    if is_one_of(program, SHELLS) && argument.contains(' ') && !argument.contains("$(") {
        // The recursion ends, because the inner script is always shorter than the outer one.
        return is_printed_by(argument);
    }
    if program == "grep" {
        // A word with a lower-case letter is more likely a search of the code than a variable in
        // `.env`.
        return !argument.contains(char::is_lowercase) && is_credential_name(argument);
    }
    // `--token x` and `TOKEN=x` pass a credential to the program, while `-field=token` asks the
    // program to print one.
    let asked_for = argument.rsplit('=').next().unwrap_or(argument);
    let is_handed_over = asked_for.starts_with(['-', '$']) || argument.contains(' ');
    let is_assignment =
        argument.contains('=') && !argument.starts_with('-') && !asked_for.starts_with('{');
    !is_handed_over && !is_assignment && is_held_by(asked_for)
}

/// Tells whether a name is a credential's, judging by its last word. Examples are `DB_PASSWORD`,
/// `print-access-token` and `{.data.password}`. If the last word is `key`, the rest of the name
/// decides. The words `base` and `value` are skipped, so `SECRET_KEY_BASE` and `get-secret-value`
/// count too.
fn is_credential_name(name: &str) -> bool {
    let pieces = name.rsplit(|c: char| !c.is_ascii_alphanumeric());
    let mut words = pieces.filter(|word| !word.is_empty() && !is_one_of(word, "base value"));
    let Some(last) = words.next() else { return false };
    if last.eq_ignore_ascii_case("key") {
        // A variable such as `STRIPE_KEY` counts, but `PUBLIC_KEY` and `SSH_KEY` do not.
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
            "echo $PW",
            "cat db-pw",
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
