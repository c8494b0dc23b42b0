//! Tests which commits and written files are found in shell commands.

use proptest::prelude::*;

use super::*;

/// Returns `<hash> <subject>` for each commit that `calls` make in the project. Each call is a
/// command that succeeded, and its output.
fn commits_of(calls: &[(&str, &str)]) -> Vec<String> {
    let mut repositories = Repositories::new("/home/dev/shop", true);
    let mut found = Vec::new();
    for (command, output) in calls {
        let intent = ShellIntent::of_command(command, "/home/dev/shop");
        let outcome = CommandOutcome { output, commit: None, has_succeeded: true };
        let work = repositories.work_of(&intent, &outcome);
        found.extend(work.commits.iter().map(|c| format!("{} {}", c.hash, c.subject)));
    }
    found
}

#[test]
fn a_quiet_commit_is_known_by_its_subject() {
    for command in [
        "git add -A&&git commit -qam 'Fix \"VAT\"'",
        "git -c user.name=x commit --quiet --message=\"Fix \\\"VAT\\\"\" -m Body",
        "git commit -m'Fix \"VAT\"' >/dev/null",
        "git -C . commit -m 'Fix \"VAT\"\n\nBody' 2>&1 | tail -1",
        "git commit -q -m \"$(cat <<'EOF'\nFix \"VAT\"\n\nIt's done.\nEOF\n)\" && git push",
        "# Don't wait\nA=1 git commit -q \\\n -F - <<EOF\nFix \"VAT\"\nEOF",
        "git commit -q --file=/dev/stdin <<EOF\nFix \"VAT\"\nEOF",
        "git commit -qF- <<EOF\nFix \"VAT\"\nEOF",
    ] {
        assert_eq!(commits_of(&[(command, "")]), ["(quiet) Fix \"VAT\""], "{command}");
    }
    assert!(!commits_of(&[("git commit -q -Fmsg.txt", "")]).concat().contains("sg.txt"));
    let log = "1a2b3c4 (HEAD -> main) Round\n5d6e7f8 Round";
    assert_eq!(commits_of(&[("git commit -qm Round; git log --oneline", log)]), ["1a2b3c4 Round"]);
}

#[test]
fn a_commit_that_was_only_mentioned_or_tried_is_not_counted() {
    for call in [
        ("echo 'git commit -qm Round'", ""),
        ("cat > release.sh <<'EOF'\ngit commit -qm Round\nEOF", ""),
        ("git commit -qm Round || true", "nothing to commit, working tree clean"),
        ("git commit -m Round || true", ""),
        ("git commit --dry-run -qm Round", ""),
        ("git commit -qm \"$MESSAGE\"", ""),
        ("git log -1", "[main 1a2b3c4] Round"),
    ] {
        assert_eq!(commits_of(&[call]), [""; 0], "{call:?}");
    }
}

#[test]
fn a_commit_in_a_throwaway_repository_is_not_counted() {
    for (earlier, command, is_in_project) in [
        ("", "cd /tmp && mkdir x && cd x && git commit -m Try", false),
        ("", "cd \"$(mktemp -d)\"; git commit -m Try", false),
        ("", "D=$(mktemp -d); cd $D; git init -q -b main; git commit -m Try", false),
        ("git init ../trial", "git -C /home/dev/trial/src commit -m Try", false),
        ("", "(cd /tmp/x && git init); git commit -m Try", true),
        ("", "cd /tmp/x; git init; cd -; git commit -m Try", true),
        ("git worktree add -b fix /tmp/fix", "cd /tmp/fix && git commit -m Try", true),
        ("git init", "cd src && git commit -m Try", true),
        ("", "cd ../shop-fix && git commit -m Try", true),
    ] {
        let found = commits_of(&[(earlier, ""), (command, "[main 1a2b3c4] Try")]);
        assert_eq!(found.len(), usize::from(is_in_project), "{command}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_script_makes_more_commits_than_it_names(
        script in r#"(git |commit |-qm |cd |<<|EOF|\$\(cat |[-'"\\\n;|&()#é ]){0,24}"#,
    ) {
        prop_assert!(commits_of(&[(&script, "")]).len() <= script.matches("commit").count());
    }
}

/// Returns `<path>: <text>` for each file that a command writes from a here-document.
fn written_by(command: &str, cwd: &str) -> Vec<String> {
    let edits = ShellIntent::of_command(command, cwd).written;
    edits.iter().map(|edit| format!("{}: {}", edit.path, edit.added)).collect()
}

#[test]
fn a_here_document_is_written_to_its_file() {
    for start in [
        "cat > src/a.py <<'EOF'",
        "cat >>src/a.py << \"EOF\"",
        "cat <<-\\EOF 2>&1 >'src/a.py'",
        "cat>/shop/src/a.py<<'EOF'",
        "mkdir src && cd src && tee -a a.py > /dev/null <<'EOF'",
        "cat <<'EOF' | sudo tee src/a.py",
    ] {
        let written = written_by(&format!("{start}\nprice = \\$1\nEOF\nls"), "/shop");
        assert_eq!(written, ["/shop/src/a.py: price = \\$1\n"], "{start}");
    }
    let two = "cat > a <<EOF\n\\$1\nEOF\ncat > b <<END\nEOF\nEND";
    assert_eq!(written_by(two, r"C:\shop"), ["C:/shop/a: $1\n", "C:/shop/b: EOF\n"]);
}

#[test]
fn a_here_document_counts_only_if_copied_to_a_known_lasting_file() {
    for start in [
        "python3 - > out.txt <<EOF",
        "cat header.txt > out.txt <<EOF",
        "cat <<EOF | sort > out.txt",
        "cat <<EOF >&2",
        "cat > /tmp/body.md <<EOF",
        "cat > \"$FILE\" <<EOF",
    ] {
        assert_eq!(written_by(&format!("{start}\ntext\nEOF"), "/shop"), [""; 0], "{start}");
    }
}
