//! Resolves flags, environment, config file and defaults, once, into [`Settings`].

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
/// While this variable is set to anything but an empty text, `0` or `false`, the hook does nothing.
pub const DISABLE_VARIABLE: &str = "SESSNOTE_DISABLE";

/// Settings from the command line, which win over all others.
#[derive(Clone, Default)]
pub struct Flags {
    pub vault: Option<PathBuf>,
    pub folder: Option<String>,
    pub timezone: Option<String>,
    pub language: Option<String>,
    /// Agents' folders, by their config key.
    pub agent_homes: Vec<(&'static str, PathBuf)>,
}

pub struct Settings {
    pub dirs: Dirs,
    pub vault: PathBuf,
    /// Every agent, with its folder.
    pub agents: Vec<(&'static Agent, PathBuf)>,
    pub style: Style,
    pub extras: Extras,
    pub redaction: Redaction,
    /// Each glob with its project's name. They are in file order, because the first match wins.
    pub projects: Vec<(PathPattern, String)>,
    pub exclude: Vec<PathPattern>,
    pub headless: bool,
    pub recall: bool,
    pub archive: bool,
    pub archive_dir: PathBuf,
    pub in_force: Vec<InForce>,
}

/// What to read from a transcript beyond the conversation itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub images: bool,
    pub subagent_reports: bool,
}

#[derive(Debug)]
pub struct Redaction {
    pub enabled: bool,
    pub patterns: Vec<TextPattern>,
    pub allow: Vec<TextPattern>,
}

impl Settings {
    /// Loads the settings. Each of `agents` gets a setting for its folder.
    pub fn load(flags: &Flags, agents: &[&'static Agent]) -> Result<Self> {
        let dirs = Dirs::locate()?;
        let file = ConfigFile::read(&dirs.config_file)?;
        Self::resolve(dirs, flags, file, agents)
    }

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
                images: layers.switch("images", false)?,
                subagent_reports: layers.switch("subagent_reports", false)?,
            },
            redaction: Redaction {
                enabled: layers.switch("redact.enabled", true)?,
                patterns: layers.secret_list("redact.patterns", TextPattern::parse)?,
                allow: layers.secret_list("redact.allow", TextPattern::parse)?,
            },
            projects: layers.named_globs("projects")?,
            exclude: layers.globs("exclude")?,
            headless: layers.switch("headless", true)?,
            recall: layers.switch("recall", false)?,
            archive: layers.switch("archive", false)?,
            archive_dir: layers.path("archive_dir", None, None, dirs.data.join("archive"))?,
            in_force: layers.finish()?,
            dirs,
        })
    }

    /// Returns the folder in which an agent keeps its sessions and settings.
    pub fn home_of(&self, agent: &Agent) -> &Path {
        let known = self.agents.iter().find(|(known, _)| known.key == agent.key);
        known.map_or(Path::new(""), |(_, home)| home)
    }

    /// Returns the folder that an agent uses when no setting moves it.
    pub fn usual_home_of(&self, agent: &Agent) -> PathBuf {
        self.dirs.home.join(agent.home.default)
    }

    pub fn sessions_folder(&self) -> PathBuf {
        self.vault.join(&self.style.folder)
    }

    /// Tells whether [`VAULT_VARIABLE`] with this value would name another vault than the one in
    /// force.
    pub fn is_another_vault(&self, path: &Path) -> bool {
        !path.as_os_str().is_empty() && self.dirs.expand_home(path) != self.vault
    }

    pub fn origin(&self, key: &str) -> SettingOrigin {
        let setting = self.in_force.iter().find(|setting| setting.key == key);
        setting.map_or(SettingOrigin::Default, |setting| setting.origin)
    }

    /// Returns a hash of the release and of every setting that can change a note.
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
                return Err(self.vault_refused());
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

    /// Fails if the vault cannot be listed. macOS lets a background job see that `~/Documents`
    /// exists, and then refuses to open it.
    pub fn require_readable_vault(&self) -> Result<()> {
        match self.vault.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(self.vault_refused())
            }
            _ => self.require_vault(),
        }
    }

    fn vault_refused(&self) -> Error {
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
        dataview: layers.switch("dataview", false)?,
        tools: layers.switch("tools", true)?,
        tags: layers.list("tags", values::tag)?,
    })
}

/// Tells whether a switch such as `SESSNOTE_DEBUG` is set in the environment.
pub fn switch(name: &str) -> bool {
    env::var(name).is_ok_and(|value| is_on(&value))
}

pub fn is_on(value: &str) -> bool {
    !matches!(value, "" | "0" | "false")
}
