//! Flags, environment, config file and defaults, resolved once into [`Settings`].

mod dirs;
mod file;
mod layers;
mod patterns;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use xxhash_rust::xxh3::xxh3_64;

pub use self::dirs::Dirs;
use self::file::ConfigFile;
use self::layers::Layers;
pub use self::layers::{InForce, Origin};
pub use self::patterns::PathPattern;
use crate::note::{Language, Style, Zone};
use crate::redact::Redactor;
use crate::source;

const DEFAULT_FOLDER: &str = "Claude Code Sessions";
pub const VAULT_VARIABLE: &str = "OBSIDIAN_VAULT_DIR";

/// Settings from the command line, which win over all others.
#[derive(Clone, Default)]
pub struct Flags {
    pub vault: Option<PathBuf>,
    pub folder: Option<String>,
    pub timezone: Option<String>,
    pub language: Option<String>,
    pub claude_dir: Option<PathBuf>,
}

pub struct Settings {
    pub dirs: Dirs,
    pub vault: PathBuf,
    pub claude_dir: PathBuf,
    pub codex_dir: PathBuf,
    pub style: Style,
    pub reading: source::Options,
    pub redactor: Redactor,
    pub projects: Vec<(PathPattern, String)>,
    pub exclude: Vec<PathPattern>,
    pub headless: bool,
    pub recall: bool,
    pub in_force: Vec<InForce>,
}

impl Settings {
    pub fn load(flags: &Flags) -> Result<Self> {
        let dirs = Dirs::locate()?;
        let file = ConfigFile::read(&dirs.config_file)?;
        Self::resolve(dirs, flags.clone(), file)
    }

    pub fn without_file(flags: &Flags) -> Result<Self> {
        Self::resolve(Dirs::locate()?, flags.clone(), ConfigFile::default())
    }

    fn resolve(dirs: Dirs, flags: Flags, file: ConfigFile) -> Result<Self> {
        let mut layers = Layers { home: &dirs.home, in_force: Vec::new() };
        let vault = layers.path(
            "vault",
            flags.vault,
            VAULT_VARIABLE,
            file.vault,
            "Documents/Obsidian Vault",
        )?;
        let claude_dir = layers.path(
            "claude_dir",
            flags.claude_dir,
            "CLAUDE_CONFIG_DIR",
            file.claude_dir,
            ".claude",
        )?;
        let codex_dir = layers.path("codex_dir", None, "CODEX_HOME", file.codex_dir, ".codex")?;
        let flag_folder = parse_flag("--folder", flags.folder, file::folder)?;
        let flag_zone = parse_flag("--timezone", flags.timezone, Zone::parse)?;
        let flag_language = parse_flag("--language", flags.language, Language::parse)?;
        let style = Style {
            folder: layers.choose("folder", flag_folder, file.folder, DEFAULT_FOLDER.to_owned()),
            zone: layers.choose("timezone", flag_zone, file.timezone, Zone::System),
            language: layers.choose("language", flag_language, file.language, Language::English),
            dataview: layers.choose("dataview", None, file.dataview, false),
            tools: layers.choose("tools", None, file.tools, true),
            tags: layers.list("tags", file.tags, Clone::clone),
        };
        let reading = source::Options {
            images: layers.choose("images", None, file.images, false),
            subagent_reports: layers.choose("subagent_reports", None, file.subagent_reports, false),
        };
        let redactor = Redactor {
            enabled: layers.choose("redact.enabled", None, file.redact.enabled, true),
            patterns: layers.secret_list("redact.patterns", file.redact.patterns),
            allow: layers.secret_list("redact.allow", file.redact.allow),
        };
        let in_home = |pattern: PathPattern| pattern.in_home(&dirs.home);
        let projects =
            file.projects.into_iter().map(|(glob, name)| (in_home(glob), name)).collect();
        Ok(Self {
            projects: layers.list("projects", projects, |(glob, name)| format!("{glob} = {name}")),
            exclude: layers.list(
                "exclude",
                file.exclude.into_iter().map(in_home).collect(),
                ToString::to_string,
            ),
            headless: layers.choose("headless", None, file.headless, true),
            recall: layers.choose("recall", None, file.recall, false),
            in_force: layers.in_force,
            dirs,
            vault,
            claude_dir,
            codex_dir,
            style,
            reading,
            redactor,
        })
    }

    pub fn sessions_folder(&self) -> PathBuf {
        self.vault.join(&self.style.folder)
    }

    /// Whether a variable with this value would send notes elsewhere.
    pub fn is_another_vault(&self, path: &Path) -> bool {
        !path.as_os_str().is_empty() && self.dirs.expand_home(path) != self.vault
    }

    pub fn origin(&self, key: &str) -> Origin {
        self.in_force
            .iter()
            .find(|setting| setting.key == key)
            .map_or(Origin::Default, |s| s.origin)
    }

    /// Changes whenever a setting or a release could change a note.
    pub fn fingerprint(&self) -> u64 {
        let shapes_notes = |setting: &&InForce| {
            !matches!(setting.key, "vault" | "claude_dir" | "codex_dir" | "recall")
        };
        let values: Vec<_> = self.in_force.iter().filter(shapes_notes).map(|s| &s.value).collect();
        let Redactor { patterns, allow, .. } = &self.redactor;
        let (version, offsets) = (env!("CARGO_PKG_VERSION"), self.style.zone.sample_offsets());
        xxh3_64(format!("{version} {values:?} {offsets:?} {patterns:?} {allow:?}").as_bytes())
    }

    /// A missing vault is a typo or an unmounted drive, so it is never created in passing.
    pub fn require_vault(&self) -> Result<()> {
        if self.vault.is_dir() {
            return Ok(());
        }
        let remedy = match self.origin("vault") {
            Origin::Flag => "check the --vault flag".to_owned(),
            Origin::Variable(name) => format!("check {name}"),
            Origin::File => format!("check `vault` in {}", self.dirs.config_file.display()),
            Origin::Default => "run `sessnote install` to choose one".to_owned(),
        };
        bail!("the vault {} is not a folder; mount its drive, or {remedy}", self.vault.display())
    }
}

/// Whether a switch such as `SESSNOTE_DEBUG` is set in the environment.
pub fn switch(name: &str) -> bool {
    env::var(name).is_ok_and(|value| is_on(&value))
}

pub fn is_on(value: &str) -> bool {
    !matches!(value, "" | "0" | "false")
}

fn parse_flag<T>(
    flag: &str,
    text: Option<String>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>> {
    text.map(|text| parse(&text).map_err(|cause| anyhow!("{flag}: {cause}"))).transpose()
}
