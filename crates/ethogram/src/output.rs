//! Atomic writes: an output appears whole or not at all, and replaces nothing unasked.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::Error;

/// What the folder of a fit holds.
pub const FIT_FILES: [&str; 3] = ["model.json", "assignments.csv", "report.html"];

/// Files that are written with no name, and then get their names together. If the process dies
/// before that, nothing is left of them.
pub struct Staging {
    folder: PathBuf,
    /// The nearest folder that exists, since a move is atomic only within one file system.
    near: PathBuf,
    files: Vec<(PathBuf, Option<File>)>,
    replace: bool,
}

impl Staging {
    /// Prepares to write files with these names in `folder`, which is made if it is missing.
    /// Fails at once if one exists and `replace` is off, so call it before the long work.
    pub fn new(folder: &Path, names: &[impl AsRef<Path>], replace: bool) -> Result<Self, Error> {
        let failed = |cause| Error::Write { path: folder.to_owned(), cause };
        if folder.exists() && !folder.is_dir() {
            return Err(failed(io::ErrorKind::NotADirectory.into()));
        }
        let near = folder.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(near).map_err(|error| failed(error.kind().into()))?;
        let files = names.iter().map(|name| (folder.join(name), None)).collect();
        let staging = Self { folder: folder.to_owned(), near: near.to_owned(), files, replace };
        staging.check_free()?;
        Ok(staging)
    }

    /// The same for one file.
    pub fn for_file(path: &Path, replace: bool) -> Result<Self, Error> {
        // Replacing a link would leave the file that it points to as it was.
        let path = if path.is_symlink() {
            path.canonicalize().unwrap_or(path.to_owned())
        } else {
            path.to_owned()
        };
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir())
        else {
            return Err(Error::Write { path, cause: io::ErrorKind::IsADirectory.into() });
        };
        Self::new(folder, &[name], replace)
    }

    fn check_free(&self) -> Result<(), Error> {
        let taken = |path: &PathBuf| {
            path.symlink_metadata()
                .is_ok_and(|found| !self.replace || !(found.is_file() || found.is_symlink()))
        };
        match self.files.iter().map(|(path, _)| path.clone()).find(taken) {
            Some(path) if self.replace => {
                Err(Error::Write { path, cause: io::Error::other("it is not an ordinary file") })
            }
            Some(path) => Err(Error::Exists(path)),
            None => Ok(()),
        }
    }

    /// Writes the file at this position among the names.
    pub fn write(
        &mut self,
        position: usize,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let write = || {
            let mut out = BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(&self.near)?);
            content(&mut out)?;
            let file = out.into_inner()?;
            file.sync_data().map(|()| file)
        };
        let written = write();
        let (path, file) = &mut self.files[position];
        *file = Some(written.map_err(|cause| Error::Write { path: path.clone(), cause })?);
        Ok(())
    }

    /// Commits into the first of these folders that does not exist yet, and returns it. They must
    /// lie beside the folder that was announced.
    pub fn commit_to_new(
        mut self,
        folders: impl Iterator<Item = PathBuf>,
    ) -> Result<PathBuf, Error> {
        for folder in folders {
            // Making the folder is what claims it, so two runs cannot choose the same.
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                Err(cause) => return Err(Error::Write { path: folder, cause }),
                Ok(()) => {}
            }
            for (path, _) in &mut self.files {
                *path = folder.join(path.file_name().unwrap_or_default());
            }
            self.folder = folder.clone();
            return self.commit().map(|()| folder);
        }
        Err(Error::Exists(self.folder))
    }

    /// Moves the written files into place. An old file whose name was announced but not written
    /// is removed, since it would describe another result.
    pub fn commit(self) -> Result<(), Error> {
        let _no_interrupt = committing();
        let folder = Path::new(".").join(&self.folder);
        fs::create_dir_all(&folder)
            .map_err(|cause| Error::Write { path: self.folder.clone(), cause })?;
        // Keeps two runs from mixing their files, on systems that can lock a folder.
        let _lock = File::open(&folder).inspect(|folder| _ = folder.lock());
        self.check_free()?;
        // All that can run out of room comes before the first old file is touched.
        let name = |(path, file): &(PathBuf, Option<File>)| {
            let named = file.as_ref().map(|file| hidden_name(file, &folder, path)).transpose();
            named.map_err(|cause| Error::Write { path: path.clone(), cause })
        };
        let hidden: Vec<_> = self.files.iter().map(name).collect::<Result<_, _>>()?;
        for ((path, _), hidden) in self.files.into_iter().zip(hidden) {
            let moved = match hidden {
                None => fs::remove_file(&path)
                    .or_else(|error| if path.exists() { Err(error) } else { Ok(()) }),
                Some(hidden) if self.replace => hidden.persist(&path).map_err(Into::into),
                Some(hidden) => hidden.persist_noclobber(&path).map_err(Into::into),
            };
            moved.map_err(|cause| Error::Write { path, cause })?;
        }
        Ok(())
    }
}

/// Gives a file a temporary name in `folder`. Linux can link it there; elsewhere it is copied.
fn hidden_name(mut file: &File, folder: &Path, replaces: &Path) -> io::Result<TempPath> {
    // A file that its owner made private stays private.
    let keep_permissions = |file: &File| {
        replaces.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions()))
    };
    let mut builder = tempfile::Builder::new();
    builder.prefix(".ethogram-");
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let unnamed = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
        let link = |path: &Path| Ok(linkat(CWD, &unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(linked) = keep_permissions(file).and_then(|()| builder.make_in(folder, link)) {
            return Ok(linked.into_temp_path());
        }
    }
    let (mut copy, path) = builder.make_in(folder, |path| File::create_new(path))?.into_parts();
    keep_permissions(&copy)?;
    file.rewind()?;
    io::copy(&mut file, &mut copy)?;
    copy.sync_data().map(|()| path)
}

/// Writes one file atomically.
pub fn write_file(
    path: &Path,
    replace: bool,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let mut staging = Staging::for_file(path, replace)?;
    staging.write(0, content)?;
    staging.commit()
}

/// Calls `exit` when no commit is half done. For a Ctrl-C handler.
pub fn between_commits(exit: impl FnOnce()) {
    let _no_commit = committing();
    exit();
}

fn committing() -> MutexGuard<'static, ()> {
    static COMMITTING: Mutex<()> = Mutex::new(());
    COMMITTING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn a_file_that_cannot_be_linked_is_copied() {
    let folder = tempfile::tempdir().unwrap();
    let mut unlinked = tempfile::NamedTempFile::new_in(&folder).unwrap().into_file();
    unlinked.write_all(b"whole").unwrap();
    let named = hidden_name(&unlinked, folder.path(), Path::new("")).unwrap();
    assert_eq!(fs::read(named).unwrap(), b"whole");
}
