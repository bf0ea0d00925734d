//! JavaScript has no memory that WebAssembly could read, so it asks for some.

/// cbindgen:ignore
#[unsafe(no_mangle)]
extern "C" fn ethogram_allocate(words: usize) -> *mut u64 {
    Box::into_raw(vec![0u64; words].into_boxed_slice()).cast()
}

/// cbindgen:ignore
#[unsafe(no_mangle)]
unsafe extern "C" fn ethogram_release(memory: *mut u64, words: usize) {
    // SAFETY: the wrapper hands back what `ethogram_allocate` gave it, with the same size.
    drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(memory, words)) });
}
