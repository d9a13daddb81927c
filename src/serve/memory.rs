//! How much memory the system lets this process use.

use rustix::process::{Resource, getrlimit};
use std::{fs::read_to_string, path::Path};

/// In bytes: the least of the machine's memory and of every limit on this process.
pub fn memory_limit() -> usize {
    let own = [Resource::Data, Resource::As].map(|resource| getrlimit(resource).current);
    let limits = own.into_iter().chain([least_in_files(Path::new("/"))]).flatten();
    limits.min().map_or(usize::MAX, |limit| limit as usize)
}

fn least_in_files(root: &Path) -> Option<u64> {
    let read = |file: &Path| read_to_string(root.join(file)).unwrap_or_default();
    let number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
    let machine = read(Path::new("proc/meminfo"));
    let machine = machine.split_once("MemTotal:").and_then(|(_, kib)| number(kib));
    let mut limits = Vec::from_iter(machine.map(|kib| kib << 10));
    for line in read(Path::new("proc/self/cgroup")).lines() {
        let (mount, group, file) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", group, "memory.max"),
            [_, "memory", group] => ("sys/fs/cgroup/memory", group, "memory.limit_in_bytes"),
            _ => continue,
        };
        // A container's limit is at the top, and a systemd unit's or slice's further down.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            limits.extend(number(&read(&Path::new(mount).join(group).join(file))));
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn the_least_of_the_machine_and_of_the_control_groups_above_this_process_counts() {
        let root = tempfile::tempdir().unwrap();
        let groups = "4:memory:/docker/unseen\n1:cpu:/\n0::/system.slice/toolgate.service\n";
        for (file, text, least) in [
            ("proc/self/cgroup", groups, None),
            ("proc/meminfo", "MemTotal:    8 kB\nMemFree:    1 kB\n", Some(8192)),
            ("sys/fs/cgroup/system.slice/toolgate.service/memory.max", "max\n", Some(8192)),
            ("sys/fs/cgroup/system.slice/other.service/memory.max", "1\n", Some(8192)),
            ("sys/fs/cgroup/system.slice/toolgate.service/memory.max", "700\n", Some(700)),
            ("sys/fs/cgroup/system.slice/memory.max", "600\n", Some(600)),
            ("sys/fs/cgroup/memory.max", "500\n", Some(500)),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "400\n", Some(400)),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            assert_eq!(least_in_files(root.path()), least, "{file}");
        }
    }
}
