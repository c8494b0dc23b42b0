//! Resolves flags, environment, config file and defaults, once, into [`Settings`].
//!
//! The "vault" is the Obsidian vault that notes are written to. An agent's "home" is the folder in
//! which it keeps its sessions and settings, such as `~/.claude`.

mod dirs;
mod file;
mod layers;
mod path_pattern;
mod style;
mod text_pattern;
mod values;
mod zone;

use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Error, Result, anyhow, bail};
use xxhash_rust::xxh3::xxh3_64;

pub use self::dirs::Dirs;
use self::file::ConfigFile;
use self::layers::Layers;
pub use self::layers::{InForce, SettingOrigin};
pub use self::path_pattern::PathPattern;
pub use self::style::{Language, Style};
pub use self::text_pattern::TextPattern;
pub use self::zone::Zone;
use crate::session::{Agent, AgentHome};

const DEFAULT_VAULT: &str = "Documents/Obsidian Vault";
const DEFAULT_FOLDER: &str = "Claude Code Sessions";
pub const VAULT_VARIABLE: &str = "OBSIDIAN_VAULT_DIR";
/// While this variable is set to anything but an empty text, `0` or `false`, `sessnote hook`, which
/// agents run after each turn, does nothing.
pub const DISABLE_VARIABLE: &str = "SESSNOTE_DISABLE";

/// Settings from the command line, which win over all others.
#[derive(Clone, Default)]
pub struct Flags {
    pub vault: Option<PathBuf>,
    pub folder: Option<String>,
    pub timezone: Option<String>,
    pub language: Option<String>,
    /// Agents' homes, each with the config key that it overrides, such as `claude_dir`.
    pub agent_homes: Vec<(&'static str, PathBuf)>,
}

pub struct Settings {
    pub dirs: Dirs,
    pub vault: PathBuf,
    /// Every agent, with its home.
    pub agents: Vec<(&'static Agent, PathBuf)>,
    pub style: Style,
    pub extras: Extras,
    pub redaction: Redaction,
    /// Globs for working directories, each with the project name that a matching session gets. They
    /// are in the config file's order, because the first match wins. A session that already has a
    /// note keeps that note's project until `sessnote backfill --refile` is run.
    pub projects: Vec<(PathPattern, String)>,
    /// A session whose working directory matches one of these globs is not exported. It gets no
    /// note, and a note that it already has is kept but no longer updated.
    pub exclude: Vec<PathPattern>,
    /// Whether non-interactive sessions, such as those of `claude -p`, are exported. If not, they
    /// get no notes, and the notes that they already have are kept but no longer updated.
    pub headless: bool,
    /// Whether a new session is given excerpts from the latest notes on its repository.
    pub recall: bool,
    /// Whether transcripts are kept in `archive_dir`, so that they outlast the agent's cleanup.
    pub archive: bool,
    pub archive_dir: PathBuf,
    /// Every setting's final value as text, and where that value came from.
    pub in_force: Vec<InForce>,
}

/// What to read from a transcript beyond the conversation itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub images: bool,
    pub subagent_reports: bool,
}

/// How secrets are masked in notes.
#[derive(Debug)]
pub struct Redaction {
    pub enabled: bool,
    /// The user's own patterns for secrets, which add to the built-in rules.
    pub patterns: Vec<TextPattern>,
    /// A suspected secret that matches one of these patterns is not masked.
    pub allow: Vec<TextPattern>,
}

impl Settings {
    /// Loads the settings. Each of `agents` gets a setting for its home.
    pub fn load(flags: &Flags, agents: &[&'static Agent]) -> Result<Self> {
        let dirs = Dirs::locate()?;
        let file = ConfigFile::read(&dirs.config_file)?;
        Self::resolve(dirs, flags, file, agents)
    }

    /// Works like [`Self::load`], but ignores the config file.
    pub fn without_file(flags: &Flags, agents: &[&'static Agent]) -> Result<Self> {
        Self::resolve(Dirs::locate()?, flags, ConfigFile::default(), agents)
    }

    fn resolve(
        dirs: Dirs,
        flags: &Flags,
        file: ConfigFile,
        agents: &[&'static Agent],
    ) -> Result<Self> {
        let mut layers = Layers::new(&dirs.home, file);
        let vault =
            layers.path("vault", flags.vault.as_ref(), Some(VAULT_VARIABLE), DEFAULT_VAULT)?;
        let mut homes = Vec::new();
        for &agent in agents {
            let AgentHome { config_key, variable, default } = agent.home;
            let flag = flags.agent_homes.iter().find(|(key, _)| *key == config_key);
            let flag = flag.map(|(_, path)| path);
            homes.push((agent, layers.path(config_key, flag, Some(variable), default)?));
        }
        Ok(Self {
            vault,
            agents: homes,
            style: resolve_style(&mut layers, flags)?,
            extras: Extras {
                images: layers.boolean("images", false)?,
                subagent_reports: layers.boolean("subagent_reports", false)?,
            },
            redaction: Redaction {
                enabled: layers.boolean("redact.enabled", true)?,
                patterns: layers.sensitive_list("redact.patterns", TextPattern::parse)?,
                allow: layers.sensitive_list("redact.allow", TextPattern::parse)?,
            },
            projects: layers.named_globs("projects")?,
            exclude: layers.globs("exclude")?,
            headless: layers.boolean("headless", true)?,
            recall: layers.boolean("recall", false)?,
            archive: layers.boolean("archive", false)?,
            archive_dir: layers.path("archive_dir", None, None, dirs.data.join("archive"))?,
            in_force: layers.finish()?,
            dirs,
        })
    }

    /// Returns the folder in which an agent keeps its sessions and settings. The path is empty for
    /// an agent that is not in `self.agents`.
    pub fn home_of(&self, agent: &Agent) -> &Path {
        let known = self.agents.iter().find(|(known, _)| known.key == agent.key);
        known.map_or(Path::new(""), |(_, home)| home)
    }

    /// Returns the folder that an agent uses when no setting moves it.
    pub fn usual_home_of(&self, agent: &Agent) -> PathBuf {
        self.dirs.home.join(agent.home.default)
    }

    /// Returns the folder in the vault that holds the notes.
    pub fn sessions_folder(&self) -> PathBuf {
        self.vault.join(&self.style.folder)
    }

    /// Tells whether `path`, a value of [`VAULT_VARIABLE`], names a vault other than `self.vault`.
    /// An empty value names no vault.
    pub fn is_another_vault(&self, path: &Path) -> bool {
        !path.as_os_str().is_empty() && self.dirs.expand_home(path) != self.vault
    }

    /// Returns where the value of the setting with this config key came from.
    pub fn origin(&self, key: &str) -> SettingOrigin {
        let setting = self.in_force.iter().find(|setting| setting.key == key);
        setting.map_or(SettingOrigin::Default, |setting| setting.origin)
    }

    /// Returns a hash of sessnote's version and of every setting that can change a note.
    pub fn digest(&self) -> u64 {
        let Self { style, extras, redaction, projects, exclude, headless, .. } = self;
        let inputs =
            (style, style.zone.sample_offsets(), extras, redaction, projects, exclude, headless);
        xxh3_64(format!("{} {inputs:?}", env!("CARGO_PKG_VERSION")).as_bytes())
    }

    /// Fails if the vault is not a folder. A missing vault means a typo or an unmounted drive, so
    /// it is not created here.
    pub fn require_vault(&self) -> Result<()> {
        match self.vault.metadata() {
            Ok(metadata) if metadata.is_dir() => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Err(self.vault_permission_error());
            }
            _ => {}
        }
        let remedy = match self.origin("vault") {
            SettingOrigin::Flag => "check the --vault flag".to_owned(),
            SettingOrigin::Variable(name) => format!("check {name}"),
            SettingOrigin::File => format!("check `vault` in {}", self.dirs.config_file.display()),
            SettingOrigin::Default => "run `sessnote install` to choose one".to_owned(),
        };
        bail!("the vault {} is not a folder; mount its drive, or {remedy}", self.vault.display())
    }

    /// Works like [`Self::require_vault`], but also fails if permission to list the vault is
    /// denied. macOS lets a background job see that `~/Documents` exists, and then refuses to open
    /// it.
    pub fn require_readable_vault(&self) -> Result<()> {
        match self.vault.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(self.vault_permission_error())
            }
            _ => self.require_vault(),
        }
    }

    fn vault_permission_error(&self) -> Error {
        let remedy = if cfg!(target_os = "macos") {
            "give sessnote Full Disk Access in System Settings, or move the vault out of \
             Documents, Desktop and iCloud Drive"
        } else {
            "check its permissions"
        };
        anyhow!("sessnote is not allowed to open the vault {}; {remedy}", self.vault.display())
    }
}

fn resolve_style(layers: &mut Layers<'_>, flags: &Flags) -> Result<Style> {
    let Flags { folder, timezone, language, .. } = flags;
    Ok(Style {
        folder: layers.value("folder", folder.as_deref(), values::folder, DEFAULT_FOLDER.into())?,
        zone: layers.value("timezone", timezone.as_deref(), Zone::parse, Zone::System)?,
        language: layers.value(
            "language",
            language.as_deref(),
            Language::parse,
            Language::English,
        )?,
        dataview: layers.boolean("dataview", false)?,
        tools: layers.boolean("tools", true)?,
        tags: layers.list("tags", values::tag)?,
    })
}

/// Tells whether an environment variable such as `SESSNOTE_DEBUG` is set to a value that [`is_on`]
/// accepts.
pub fn switch(name: &str) -> bool {
    env::var(name).is_ok_and(|value| is_on(&value))
}

/// Tells whether an environment variable's value means "on".
pub fn is_on(value: &str) -> bool {
    !matches!(value, "" | "0" | "false")
}
