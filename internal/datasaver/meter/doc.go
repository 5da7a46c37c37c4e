// Package meter measures network traffic without privileges. [Read] gives the
// interface counters, for a process that does not stay. A [Meter] divides
// traffic among an agent's calls, and on Linux tells them from other programs.
//
// # By counters
//
// The counters are those of the physical uplinks, so a VPN or a container
// counts once. Where Linux has no hardware running, as inside a container, they
// are those of the interface with the default route. They include packet
// headers, the local network and every other program on the machine. Calls that
// overlap share the bytes equally, except that a daemon's pull or a background
// download takes them all.
//
// macOS rounds its counters to a KiB and wraps them at 4 GiB, so two snapshots
// that are more than that apart miss a multiple of it. Some managed Macs report
// nothing received. Some network cards update their counters only every second or two.
//
// # By process
//
// On Linux a Meter reads the TCP connections of the agent and of its
// descendants ten times a second, and the kernel gives it the last counters of
// each one that ends. It counts their payload: no packet headers, which add
// about 5%, and no retransmissions. Connections within the machine, to loopback
// or to a container, are left out. A program is charged to the calls that were
// open when it started, or else to the calls that are open now.
//
//   - UDP is not seen, so neither are DNS and QUIC.
//   - The owner of a connection that lives under a tenth of a second may not be
//     seen. It is charged as [Probable], and may have been another program's.
//   - A span that ends with under 2 KiB on a connection not yet seen leaves it out.
//   - Under sudo, the new connections of that user are charged as Probable.
//   - Daemons, containers and programs that detach with setsid are not the
//     agent's descendants. Their traffic is seen only by a [Daemon] span.
//   - Traffic to a proxy on loopback counts if the agent's own proxy variables
//     name it. Short connections that go around that proxy then do not count.
//     One that only a command or a configuration file names is not seen.
//
// A Meter falls back to the counters where the kernel lacks sock_diag or the
// lists of children in /proc, and while connections end faster than it can hear.
package meter
