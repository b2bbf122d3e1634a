//! Running out of memory, as under `ulimit -v`, gives a message and an intact terminal instead of an abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

struct Allocator;

#[cfg_attr(not(fuzzing), global_allocator)]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every call goes to the system's allocator unchanged, and a failure ends the process without unwinding.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn or_exit(memory: *mut u8) -> *mut u8 {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    if memory.is_null() {
        if !IS_EXITING.swap(true, Ordering::Relaxed) {
            crate::tui::restore_terminal();
            std::io::stderr()
                .write_all(b"v8scope: out of memory; docs/performance.md says how much each kind of file needs\n")
                .ok();
        }
        std::process::exit(super::ERROR.into());
    }
    memory
}
