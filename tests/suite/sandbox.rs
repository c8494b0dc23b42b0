//! A temporary home and vault, and the only way in which tests start sessnote.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_sessnote");

/// Stands in for the real program, which no test may reach.
#[cfg(unix)]
const FAKE_CRONTAB: &str = r#"#!/bin/sh
if [ "$1" != -l ]; then cat > "$HOME/crontab"
elif [ -e "$HOME/crontab" ]; then cat "$HOME/crontab"
else echo "no crontab for dev" >&2; exit 1
fi
"#;

/// Stands in for `systemctl` and `launchctl`. It logs its calls, and knows whether the job is on.
#[cfg(unix)]
const FAKE_SERVICE_MANAGER: &str = r#"#!/bin/sh
echo "$*" >> "$HOME/scheduler.log"
case "$*" in
  *show-environment) [ ! -e "$HOME/no-service-manager" ] ;;
  *is-active*|print*backfill) [ -e "$HOME/job-is-on" ] ;;
  print*) [ ! -e "$HOME/no-service-manager" ] ;;
  *enable*|bootstrap*) true > "$HOME/job-is-on" ;;
  *disable*|bootout*) rm "$HOME/job-is-on" ;;
esac
"#;

#[cfg(unix)]
const STAND_INS: &[(&str, &str)] = &[
    ("crontab", FAKE_CRONTAB),
    ("systemctl", FAKE_SERVICE_MANAGER),
    ("launchctl", FAKE_SERVICE_MANAGER),
];
#[cfg(windows)]
const STAND_INS: &[(&str, &str)] =
    &[("schtasks.cmd", "@echo %1 %2 %3 %4 %5 >> \"%~dp0scheduler.log\"\r\n")];

pub struct Sandbox {
    _temporary: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub vault: PathBuf,
    /// The sessions folder.
    pub folder: PathBuf,
    pub env: Vec<(&'static str, OsString)>,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = if cfg!(windows) {
            temporary.path().to_owned()
        } else {
            temporary.path().canonicalize().unwrap()
        };
        let (home, vault) = (root.join("home 100%"), root.join("My Vault"));
        for folder in [&home.join(".claude/projects"), &vault, &root.join("bin")] {
            fs::create_dir_all(folder).unwrap();
        }
        for (name, script) in STAND_INS {
            write(root.join("bin").join(name), script);
            #[cfg(unix)]
            set_mode(&root.join("bin").join(name), 0o755);
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths([root.join("bin")].into_iter().chain(env::split_paths(&inherited)))
                .unwrap();
        let env = vec![
            ("HOME", home.clone().into()),
            ("USERPROFILE", home.clone().into()),
            ("SystemRoot", env::var_os("SystemRoot").unwrap_or_default()),
            ("TEMP", root.clone().into()),
            ("PATH", path),
            ("OBSIDIAN_VAULT_DIR", vault.clone().into()),
        ];
        let sandbox = Self {
            _temporary: temporary,
            folder: vault.join("Claude Code Sessions"),
            root,
            home,
            vault,
            env,
        };
        sandbox.configure("");
        sandbox
    }

    /// With the notes of `testdata/demo` in its vault.
    pub fn with_demo() -> Self {
        let sandbox = Self::new();
        sandbox.ok(&["export", &source("testdata/demo")]);
        sandbox
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.env.push((name, value.into()));
    }

    pub fn config_file(&self) -> PathBuf {
        self.home.join(".config/sessnote/config.toml")
    }

    /// Writes the config, in UTC unless it names a zone. Windows has no `TZ`.
    pub fn configure(&self, toml: &str) {
        let zone = if toml.contains("timezone") { "" } else { "timezone = \"UTC\"\n" };
        write(self.config_file(), format!("{zone}{toml}"));
    }

    pub fn state(&self) -> PathBuf {
        self.home.join(".local/state/sessnote")
    }

    pub fn data(&self) -> PathBuf {
        self.home.join(".local").join("share").join(if cfg!(windows) {
            "sessnote-data"
        } else {
            "sessnote"
        })
    }

    /// Any program, with nothing of the real environment but its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.env.iter().map(|(name, value)| (name, value)))
            .current_dir(&self.home);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        finish(start(self.command(PROGRAM).args(arguments), stdin))
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.pipe(arguments, "")
    }

    /// Its standard output, after checking that it succeeded.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).success()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--json"]].concat()).stdout).unwrap()
    }

    #[track_caller]
    pub fn git(&self, folder: &Path, arguments: &[&str]) -> String {
        fs::create_dir_all(folder).unwrap();
        let mut git = self.command("git");
        git.current_dir(folder).args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]);
        finish(start(git.args(arguments), "")).success()
    }

    /// The session notes that Obsidian would show.
    pub fn notes(&self) -> Vec<Note> {
        let is_visible = |path: &PathBuf| path.extension().is_some_and(|e| e == "md");
        let notes = files(&self.vault)
            .into_iter()
            .filter(is_visible)
            .map(|path| Note { text: read(&path), path });
        notes.filter(|note| note.text.contains("\nsession_id: ")).collect()
    }

    /// Checks that the last hook sat out its wait for the transcript. Load can only lengthen that.
    #[track_caller]
    pub fn assert_hook_waited(&self) {
        let log = read(self.state().join("hook.log"));
        let run: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
        assert!(run["millis"].as_f64() >= Some(280.0), "{run}");
    }

    /// Every name and byte outside the agent's own folder.
    pub fn stored(&self) -> String {
        let ours = files(&self.root)
            .into_iter()
            .filter(|path| !path.starts_with(self.home.join(".claude")));
        ours.map(|path| path.display().to_string() + &read(&path)).collect()
    }
}

impl Output {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// Its standard error, after checking that it exited 1.
    #[track_caller]
    pub fn failure(self) -> String {
        assert_eq!(self.code, Some(1), "{self:?}");
        self.stderr
    }
}

pub struct Note {
    pub path: PathBuf,
    pub text: String,
}

impl Note {
    pub fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    /// Replaces the last occurrence, since the header repeats the title.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let (head, tail) = self.text.rsplit_once(old).unwrap();
        write(&self.path, [head, new, tail].concat());
    }

    pub fn append(&self, text: &str) {
        write(&self.path, self.text.clone() + text);
    }

    /// From the first turn on.
    pub fn conversation(&self) -> &str {
        &self.text[self.text.find("\n## ").unwrap()..]
    }

    #[track_caller]
    pub fn has_once(&self, phrases: &[&str]) {
        let conversation = self.conversation();
        for phrase in phrases {
            assert_eq!(conversation.matches(phrase).count(), 1, "{phrase:?} in\n{}", self.text);
        }
    }
}

#[track_caller]
pub fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(!text.contains(phrase), "{phrase:?} is in\n{text}");
    }
}

/// One key of each object in a JSON array.
#[track_caller]
pub fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

pub fn start(command: &mut Command, stdin: impl AsRef<[u8]>) -> Child {
    let mut child = command.spawn().unwrap();
    // It may exit without reading.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    child
}

pub fn finish(child: Child) -> Output {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
}

pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A path in this repository.
pub fn source(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn utf16(text: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

#[cfg(unix)]
pub fn mode(path: &Path) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777
}
