//! Atomic writes: an output appears whole or not at all, and replaces nothing unasked.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{TempDir, TempPath};

use crate::Error;

/// Files that are written in a hidden folder, and then moved into their own together.
pub struct Staging {
    folder: PathBuf,
    hidden: TempDir,
    names: Vec<PathBuf>,
    written: Vec<PathBuf>,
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
        // A move is atomic only within one file system, so stage as near as possible.
        let near = folder.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
        let mut staged = staged();
        let hidden = tempfile::Builder::new()
            .prefix(".ethogram-")
            .tempdir_in(near)
            .map_err(|error| failed(error.kind().into()))?;
        staged.push(hidden.path().to_owned());
        drop(staged);
        let names = names.iter().map(|name| name.as_ref().to_owned()).collect();
        let staging =
            Self { folder: folder.to_owned(), hidden, names, written: Vec::new(), replace };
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
        match self.names.iter().map(|name| self.folder.join(name)).find(taken) {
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
        let name = &self.names[position];
        let write = || {
            let mut file =
                BufWriter::with_capacity(1 << 16, File::create(self.hidden.path().join(name))?);
            content(&mut file)?;
            file.into_inner()?.sync_data()
        };
        write().map_err(|cause| Error::Write { path: self.folder.join(name), cause })?;
        self.written.push(name.clone());
        Ok(())
    }

    /// Moves the written files into place. An old file whose name was announced but not written
    /// is removed, since it would describe another result.
    pub fn commit(self) -> Result<(), Error> {
        let _no_interrupt = staged();
        let folder = Path::new(".").join(&self.folder);
        fs::create_dir_all(&folder)
            .map_err(|cause| Error::Write { path: self.folder.clone(), cause })?;
        // Keeps two runs from mixing their files, on systems that can lock a folder.
        let _lock = File::open(&folder).inspect(|folder| _ = folder.lock());
        self.check_free()?;
        for name in &self.names {
            let (staged, path) = (self.hidden.path().join(name), self.folder.join(name));
            let moved = match (self.written.contains(name), self.replace) {
                (false, _) => fs::remove_file(&path)
                    .or_else(|error| if path.exists() { Err(error) } else { Ok(()) }),
                (true, true) => {
                    // A file that its owner made private stays private.
                    let kept = path
                        .metadata()
                        .map_or(Ok(()), |old| fs::set_permissions(&staged, old.permissions()));
                    kept.and_then(|()| fs::rename(&staged, &path))
                }
                (true, false) => TempPath::try_from_path(staged)
                    .and_then(|staged| Ok(staged.persist_noclobber(&path)?)),
            };
            moved.map_err(|cause| Error::Write { path, cause })?;
        }
        Ok(())
    }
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

/// Removes what is staged and then calls `exit`, with no commit half done. For a Ctrl-C handler.
pub fn abandon(exit: impl FnOnce()) {
    let staged = staged();
    staged.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    exit();
}

fn staged() -> MutexGuard<'static, Vec<PathBuf>> {
    static STAGED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    STAGED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Staging {
    fn drop(&mut self) {
        staged().retain(|folder| folder != self.hidden.path());
    }
}
