//! Traces a pull request to the sessions behind it. It goes by the pull request's commits, merged
//! or not, and by the sessions that opened it or worked on its branch.
//!
//! An exchange is one prompt with its response. A finding names an exchange that did some of the
//! work. A forge is a host such as GitHub or GitLab, and an address is a pull request's URL there.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use chrono::{NaiveDateTime, TimeDelta};

use super::commits::sort_by_time;
use super::unrecorded::shows_changes;
use super::{Evidence, Finding, Trace, Tracer};
use crate::git::{self, Commit, Git};
use crate::note::{Exchange, Frontmatter, Key, SessionNote};
use crate::project::Repository;
use crate::query::find;
use crate::session::SessionId;

/// The texts that forges put between the repository and the number in a pull request's address.
const ADDRESS_SEPARATORS: &[&str] =
    &[GITLAB_SEPARATOR, "/merge_requests/", "/pull/", "/pulls/", "/pull-requests/"];
const GITLAB_SEPARATOR: &str = "/-/merge_requests/";
/// The usual names of the branch that pull requests are merged into. They are tried after the
/// default branch that git has recorded.
const USUAL_BASES: &[&str] = &["main", "master", "trunk", "develop"];
/// A session on a pull request's branch counts only if it began within this time of the sessions
/// that name the pull request, because a branch's name may be used again for other work.
const LIFE_OF_A_BRANCH: TimeDelta = TimeDelta::days(30);

/// A pull request, or a GitLab merge request, as the user or a note names it.
#[derive(Debug, PartialEq)]
pub struct PullRequest {
    pub number: u64,
    /// The repository as `host/path`, if an address was given.
    remote: Option<String>,
    /// The pull request is known to be on GitLab, where `(#12)` in a commit's subject names an
    /// issue.
    is_gitlab: bool,
}

impl PullRequest {
    /// Reads `#12`, GitLab's `!12`, or an address.
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(number) = name.strip_prefix(['#', '!']) {
            return Some(Self {
                number: number.parse().ok()?,
                remote: None,
                is_gitlab: name.starts_with('!'),
            });
        }
        if !name.contains("://") {
            return None;
        }
        let (repository, rest) = ADDRESS_SEPARATORS.iter().find_map(|it| name.split_once(it))?;
        Some(Self {
            number: rest.split(['/', '#', '?']).next()?.parse().ok()?,
            remote: Some(git::remote_name(repository)?),
            is_gitlab: name.contains(GITLAB_SEPARATOR),
        })
    }

    /// Tells whether the pull request may belong to `repository`. The answer is false only if
    /// `repository` has remotes, and the pull request's address names a different repository from
    /// all of them.
    fn may_be_in(&self, repository: &Repository) -> bool {
        let Some(remote) = &self.remote else { return true };
        let remotes = repository.remotes();
        remotes.is_empty() || remotes.iter().any(|own| has_same_path(own, remote))
    }

    /// Tells whether an `address` that `note` lists is this pull request's. The number alone is not
    /// enough, because every repository has its own numbers. If the user gave only a number, the
    /// address must fit `repository`.
    fn has_address(&self, address: &str, note: &Frontmatter, repository: &Repository) -> bool {
        let Some(Self { number, remote: Some(recorded), .. }) = Self::parse(address) else {
            return false;
        };
        if number != self.number {
            return false;
        }
        if let Some(remote) = &self.remote {
            return has_same_path(remote, &recorded);
        }
        let remotes = repository.remotes();
        if repository.checkout.is_none() || remotes.iter().any(|own| has_same_path(own, &recorded))
        {
            return true;
        }
        // A fork's pull requests are opened in the upstream repository, which has the same name.
        let name = git::repository_name(&recorded);
        let may_be_fork =
            remotes.iter().any(|own| git::repository_name(own).eq_ignore_ascii_case(name));
        (remotes.is_empty() || may_be_fork) && repository.probably_owns(note)
    }

    /// Tells whether the commit's message has a form that a forge gives it on merging or squashing
    /// the pull request, such as `Subject (#12)`. Any other mention of the number does not count.
    fn is_merged_by(&self, commit: &Commit) -> bool {
        let number = self.number;
        let by_gitlab = commit.message.lines().any(|line| {
            line.starts_with("See merge request ")
                && line.trim_end().ends_with(&format!("!{number}"))
        });
        let subject = commit.subject().trim_end();
        if by_gitlab || subject.ends_with(&format!("(!{number})")) {
            return true;
        }
        let by_github = subject.ends_with(&format!("(#{number})"))
            || subject.starts_with(&format!("Merge pull request #{number} "));
        let by_gitea = subject.starts_with("Merge pull request '")
            && subject.contains(&format!("' (#{number}) from "));
        let by_bitbucket = subject.ends_with(&format!("(pull request #{number})"));
        !self.is_gitlab && (by_github || by_gitea || by_bitbucket)
    }
}

/// The sessions that are known from their notes to have worked on a pull request.
struct InvolvedSessions {
    notes: Vec<Arc<SessionNote>>,
    /// The pull request's branch, if the notes tell it.
    branch: Option<String>,
}

impl Tracer<'_> {
    /// Traces a pull request of the repository around `folder`. The findings come in order of time.
    /// If git does not have the pull request's commits, the trace has no `commits`, and its
    /// findings come from the notes alone.
    pub fn pull_request(&self, folder: &Path, request: &PullRequest) -> Result<Trace> {
        let repository = Repository::at(folder, self.settings);
        let involved = self.involved_in(request, &repository);
        let mut trace = Trace { is_series: true, ..Trace::default() };
        if request.may_be_in(&repository)
            && let Some(git) = self.git(&repository)?
        {
            let mut commits = merged_commits(&git, request)?;
            if commits.is_empty() {
                commits = unmerged_commits(&git, &repository, involved.branch.as_deref())?;
            }
            if !commits.is_empty() {
                trace = self.trace_series(&repository, &git, commits, &involved.notes)?;
            }
        }

        // Tracing the commits' lines may have missed a session's work: either no line was traced at
        // all, or the session has no usable fingerprints (the stored hashes of the lines that it
        // added). The exchanges that changed files are then taken from the session's note.
        let has_lines = trace.findings.iter().any(|finding| finding.written > 0);
        for note in &involved.notes {
            let id = note.property(Key::SessionId);
            if has_lines && self.vault.has_sound_fingerprints(&SessionId::new(id)) {
                continue;
            }
            for finding in findings_from_note(request, note) {
                if !trace.findings.iter().any(|it| it.session_id() == id && it.turn == finding.turn)
                {
                    trace.findings.push(finding);
                }
            }
        }
        if trace.findings.is_empty() {
            trace.findings = involved
                .notes
                .iter()
                .filter_map(|note| finding_for_opening(request, note))
                .collect();
        }
        sort_by_time(&mut trace.findings);
        Ok(trace)
    }

    /// Returns the sessions whose notes list the pull request, and then the sessions of the same
    /// project or repository that worked on its branch at about that time and list no pull request.
    fn involved_in(&self, request: &PullRequest, repository: &Repository) -> InvolvedSessions {
        let mut notes = self.notes_where(|note| {
            note.list(Key::PullRequests).iter().any(|it| request.has_address(it, note, repository))
        });
        let branch = notes.iter().find_map(|note| only_topic_branch(&note.front, repository));
        if let (Some(branch), Some(first), Some(last)) = (&branch, notes.first(), notes.last()) {
            let period = first.created() - LIFE_OF_A_BRANCH..last.updated() + LIFE_OF_A_BRANCH;
            let project = first.property(Key::Project);
            let on_branch = self.notes_where(|note| {
                only_topic_branch(note, repository).as_ref() == Some(branch)
                    && note.list(Key::PullRequests).is_empty()
                    && was_created_in(note, &period)
                    && (note.text(Key::Project) == Some(project) || repository.owns(note))
            });
            notes.extend(on_branch);
        }
        InvolvedSessions { notes, branch }
    }
}

/// Returns the commits that a merged pull request brought. After a squash, that is the one commit.
fn merged_commits(git: &Git, request: &PullRequest) -> Result<Vec<Commit>> {
    let mentions = [format!("#{}", request.number), format!("!{}", request.number)];
    // The commits come oldest first. The oldest match is taken, since a later one is usually a copy
    // on a release branch.
    let mut candidates = git.commits_mentioning(&mentions)?.into_iter();
    let Some(merge) = candidates.find(|commit| request.is_merged_by(commit)) else {
        return Ok(Vec::new());
    };
    if let [base, tip] = &merge.parents[..] {
        return Ok(git.commits_between(base, tip)?.unwrap_or_default());
    }
    Ok(vec![merge])
}

/// Returns the commits on a branch that the default branch does not have yet.
fn unmerged_commits(
    git: &Git,
    repository: &Repository,
    branch: Option<&str>,
) -> Result<Vec<Commit>> {
    let Some(branch) = branch else { return Ok(Vec::new()) };
    let default = repository.default_branch();
    let bases = default.into_iter().chain(USUAL_BASES.iter().copied());
    let tips = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
    // The remote's default branch comes first, because the local one may be far behind.
    let bases = bases
        .flat_map(|base| [format!("refs/remotes/origin/{base}"), format!("refs/heads/{base}")]);
    for base in bases {
        for tip in &tips {
            if let Some(commits) = git.commits_between(&base, tip)? {
                return Ok(commits);
            }
        }
    }
    Ok(Vec::new())
}

/// Returns the one branch that a session was on besides the default branch. Returns `None` if there
/// are several, because a note does not say when the session was on which.
fn only_topic_branch(note: &Frontmatter, repository: &Repository) -> Option<String> {
    let mut branches = note.branches();
    branches.retain(|branch| !repository.is_default_branch(branch));
    if branches.len() != 1 {
        return None;
    }
    branches.pop()
}

fn was_created_in(note: &Frontmatter, period: &Range<NaiveDateTime>) -> bool {
    note.time(Key::Created).is_some_and(|created| period.contains(&created))
}

/// Returns a finding for each of a session's exchanges that changed files for a pull request. If
/// the note does not show which exchange changed files, one finding names the whole session.
fn findings_from_note(request: &PullRequest, note: &Arc<SessionNote>) -> Vec<Finding> {
    let files: Vec<_> = note.front.list(Key::FilesChanged).iter().map(String::as_str).collect();
    if !files.is_empty() && !shows_changes(note) {
        return vec![Finding::of_change(note, None, Evidence::PullRequest, &files)];
    }
    let exchanges = note.body().exchanges;
    let agent = find::agent_of(&note.front);
    let working = exchanges_for(request, &exchanges)
        .iter()
        .filter(|exchange| !exchange.files(agent).is_empty());
    working.map(|it| Finding::of_change(note, Some(*it), Evidence::PullRequest, &files)).collect()
}

/// Returns the exchanges of a session that belong to a pull request, or all if none opened it. They
/// start after the session opened its previous pull request, and run to the opening of this one.
/// Later exchanges count up to the session's last commit, unless it goes on to open another pull
/// request.
fn exchanges_for<'a, 'n>(request: &PullRequest, all: &'a [Exchange<'n>]) -> &'a [Exchange<'n>] {
    let Some(opened) =
        all.iter().position(|it| pull_requests_opened_in(it).contains(&request.number))
    else {
        return all;
    };
    let opened_before = all[..opened].iter().rposition(|it| opens_another(it, request));
    let start = opened_before.map_or(0, |before| before + 1);
    if all[opened + 1..].iter().any(|it| opens_another(it, request)) {
        return &all[start..=opened];
    }
    let last_commit = all.iter().rposition(makes_a_commit).unwrap_or(opened);
    &all[start..=last_commit.max(opened)]
}

fn opens_another(exchange: &Exchange<'_>, request: &PullRequest) -> bool {
    pull_requests_opened_in(exchange).iter().any(|number| *number != request.number)
}

fn makes_a_commit(exchange: &Exchange<'_>) -> bool {
    exchange.tool_lines().iter().any(|call| !call.commits.is_empty())
}

/// Returns a finding for the exchange that opened a pull request, or for the whole session if no
/// exchange did. Returns `None` if the note lists no pull request.
fn finding_for_opening(request: &PullRequest, note: &Arc<SessionNote>) -> Option<Finding> {
    if note.front.list(Key::PullRequests).is_empty() {
        return None;
    }
    let mut exchanges = note.body().exchanges.into_iter();
    let opened =
        exchanges.find(|exchange| pull_requests_opened_in(exchange).contains(&request.number));
    Some(Finding::new(note, opened, Evidence::PullRequest, ""))
}

/// Returns the numbers of the pull requests that an exchange opened.
fn pull_requests_opened_in(exchange: &Exchange<'_>) -> Vec<u64> {
    let addresses = exchange.tool_lines().into_iter().flat_map(|call| call.pull_requests);
    addresses.filter_map(|address| Some(PullRequest::parse(&address)?.number)).collect()
}

/// Tells whether two remotes of the form `host/path` have the same path, whatever their hosts.
fn has_same_path(remote: &str, other: &str) -> bool {
    git::repository_path(remote).eq_ignore_ascii_case(git::repository_path(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_merge(name: &str, message: &str) -> bool {
        let commit = Commit { message: message.into(), ..Commit::default() };
        PullRequest::parse(name).unwrap().is_merged_by(&commit)
    }

    #[test]
    fn only_a_pull_requests_own_merge_counts() {
        for message in [
            "Add a discount (#12)\n\n* Work",
            "Merge pull request #12 from acme/topic",
            "Merge branch 'topic' into 'main'\n\nSee merge request acme/shop!12",
            "Merge pull request 'Discount' (#12) from topic into main",
            "Merged in topic (pull request #12)",
        ] {
            assert!(is_merge("#12", message), "{message}");
        }
        for message in [
            "Round to cents (#15)\n\nFollows the discount (#12)",
            "Revert \"Add a discount (#12)\"",
            "Merge pull request #123 from acme/topic",
            "Merge branch 'topic'\n\nSee merge request acme/shop!112",
        ] {
            assert!(!is_merge("#12", message), "{message}");
        }
        assert!(!is_merge("https://example.com/acme/shop/-/merge_requests/12", "Fix it (#12)"));
    }

    #[test]
    fn an_address_names_its_repository() {
        for address in [
            "https://example.com/acme/shop/pull/12/files?w=1",
            "https://example.com/acme/shop/-/merge_requests/12#note_3",
        ] {
            let request = PullRequest::parse(address).unwrap();
            assert_eq!(
                (request.number, request.remote.as_deref()),
                (12, Some("example.com/acme/shop"))
            );
        }
        assert_eq!(PullRequest::parse("docs/pull/12"), None);
    }
}
