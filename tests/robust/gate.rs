//! Stands for a kernel that runs for as long as a test wants.

use cl_kernel::Device;
use cl_kernel::opencl3::event::{Event, create_user_event, set_user_event_status};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

/// Holds back all later work on a handle's queue, until it is dropped.
pub struct Gate(Event);

impl Gate {
    pub fn close(device: &Device) -> Self {
        let context = device.opencl3_context().unwrap();
        let event = Event::new(create_user_event(context.get()).unwrap());
        let queue = device.opencl3_queue().unwrap();
        // SAFETY: the event is live.
        unsafe { queue.enqueue_barrier_with_wait_list(&[event.get()]) }.unwrap();
        Self(event)
    }

    /// Opens it once this thread has had time to start waiting for it.
    pub fn open_soon(self) -> JoinHandle<()> {
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(300));
            drop(self);
        })
    }

    /// Runs something that must not wait for the gate, and then opens it.
    #[track_caller]
    pub fn does_not_stop<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _running = running;
                work()
            });
            let is_stuck =
                ended.recv_timeout(Duration::from_secs(60)) == Err(mpsc::RecvTimeoutError::Timeout);
            drop(self);
            let result = worker.join().unwrap();
            assert!(!is_stuck, "it waited for the gate");
            result
        })
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        set_user_event_status(self.0.get(), 0).unwrap();
    }
}
