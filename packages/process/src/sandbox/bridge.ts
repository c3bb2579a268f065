// The first program in a sandbox. It joins ports inside to the sockets of `network.ts`, waits to be
// told a command, and becomes that program.
import { delimiter } from 'node:path'
import { findOnPath, type Environment } from '../environment.js'

/** Where the sockets are, inside. `out-PORT` takes the connections to a port, and `in-PORT` brings them. */
export const SOCKETS_FOLDER = '/run/baton'

const NOT_INSTALLED =
  'The sandbox needs Perl, and perl is not on the PATH. Install it, for example with: sudo apt install perl'

const LENGTH_DIGITS = 10

/**
 * It is in Perl, which starts in 2 ms where Node takes 40, and which most systems install with git.
 * It has Linux's numbers written out, since loading them from the Socket module takes another 9 ms.
 * One process serves all connections: a new process would count as one that a turn has left behind.
 */
const SCRIPT = String.raw`
use strict;
my ($AF_UNIX, $AF_INET, $AF_INET6, $SOCK_STREAM, $SOCK_NONBLOCK) = (1, 2, 10, 1, 2048);
my ($SHUT_WR, $EAGAIN, $EINPROGRESS, $BACKLOG, $CHUNK_BYTES) = (1, 11, 115, 4096, 65536);
my ($F_SETFL, $IPPROTO_TCP, $TCP_NODELAY, $READ, $WRITE) = (4, 6, 1, 0, 1);

sub ipv4_loopback { pack 'S n C4 x8', $AF_INET, $_[0], 127, 0, 0, 1 }
sub ipv6_loopback { pack 'S n x19 C x4', $AF_INET6, $_[0], 1 }

# Each wait is for one socket, and calls back once. A socket closes when no wait refers to it.
my @waits;
sub wait_to { my ($action, $socket, $then) = @_; push @waits, [$action, $socket, $then] }

sub serve {
  while (@waits) {
    my @ready = ('', '');
    vec($ready[$_->[0]], fileno $_->[1], 1) = 1 for @waits;
    next if select($ready[$READ], $ready[$WRITE], undef, undef) < 0;
    for my $wait (splice @waits) {
      my ($action, $socket, $then) = @$wait;
      vec($ready[$action], fileno $socket, 1) ? $then->() : push @waits, $wait;
    }
  }
}

# It reads no more until all is written, so a slow reader slows only its own connection.
sub pass_on {
  my ($from, $to, $unsent) = @_;
  return wait_to $WRITE, $to, sub {
    my $sent = syswrite $to, $unsent;
    pass_on($from, $to, substr $unsent, $sent // 0) if defined $sent or $! == $EAGAIN;
  } if length $unsent;
  wait_to $READ, $from, sub {
    my $count = sysread $from, my $bytes, $CHUNK_BYTES;
    my $is_open = defined $count ? $count > 0 : $! == $EAGAIN;
    $is_open ? pass_on($from, $to, $bytes) : shutdown $to, $SHUT_WR;
  };
}

sub join_sockets {
  my ($inside, $outside) = @_;
  fcntl $_, $F_SETFL, $SOCK_NONBLOCK for $inside, $outside;
  setsockopt $inside, $IPPROTO_TCP, $TCP_NODELAY, 1;
  pass_on $inside, $outside;
  pass_on $outside, $inside;
}

sub connect_outside {
  my ($name) = @_;
  socket my $socket, $AF_UNIX, $SOCK_STREAM, 0 or return;
  return connect($socket, pack 'S Z*', $AF_UNIX, "${SOCKETS_FOLDER}/$name") && $socket;
}

sub join_to_first {
  my ($caller, $address, @others) = @_;
  return unless $address;
  my $socket;
  socket $socket, unpack('S', $address), $SOCK_STREAM | $SOCK_NONBLOCK, 0
    and (connect $socket, $address or $! == $EINPROGRESS)
    or return join_to_first($caller, @others);
  wait_to $WRITE, $socket, sub {
    getpeername($socket) ? join_sockets($socket, $caller) : join_to_first($caller, @others);
  };
}

# Joins each connection to a port inside to a new one to its socket.
sub lead_out {
  my ($name, $listener) = @_;
  wait_to $READ, $listener, sub {
    lead_out($name, $listener);
    accept my $caller, $listener or return;
    join_sockets $caller, connect_outside($name) || return;
  };
}

# Nothing outside can connect to a port inside. So a spare connection waits on the socket, and the
# first bytes on it mean that Baton has given it to a caller.
sub lead_in {
  my ($name, $port) = @_;
  my $spare = connect_outside $name or return;
  wait_to $READ, $spare, sub {
    lead_in($name, $port);
    # A server that listens on localhost may have either address.
    join_to_first $spare, ipv4_loopback($port), ipv6_loopback($port);
  };
}

sub open_port {
  my ($name, $port) = @_;
  my $listener;
  socket $listener, $AF_INET, $SOCK_STREAM | $SOCK_NONBLOCK, 0
    and bind $listener, ipv4_loopback($port)
    and listen $listener, $BACKLOG
    or return warn "The sandbox cannot pass on port $port: $!\n";
  lead_out $name, $listener;
}

# It reads no further, since the rest of the input is the program's.
sub read_bytes {
  my ($count, $bytes) = ($_[0], '');
  sysread STDIN, $bytes, $count - length $bytes, length $bytes or exit 1 while length $bytes < $count;
  return $bytes;
}

sub fork_or_die { fork // die "The sandbox cannot start its bridge: $!\n" }

if (opendir my $sockets, '${SOCKETS_FOLDER}') {
  for (readdir $sockets) {
    open_port $_, $1 if /^out-(\d+)$/;
    lead_in $_, $1 if /^in-(\d+)$/;
  }
}
# It forks twice, so that a program which waits for all of its children does not wait for the bridge.
unless (fork_or_die) {
  exit if fork_or_die;
  # Closing these would hand their places to sockets, which Perl would then never close.
  open STDIN, '<', '/dev/null';
  open $_, '>', '/dev/null' for *STDOUT, *STDERR;
  # Or its command line would be this script, and an agent's "pkill -f server" would end it.
  $0 = 'baton-bridge';
  $SIG{PIPE} = 'IGNORE';
  serve;
  exit;
}
wait;
exit 127 if $?;

my ($variables, @words) = split /\0/, read_bytes(read_bytes ${LENGTH_DIGITS}), -1;
%ENV = splice @words, 0, 2 * $variables;
exec { $words[0] } @words;
warn "$words[0] could not be started: $!\n";
exit 127;
`

/** It throws where there is no Perl. The system's comes first, since a version manager's starts slowly. */
export const bridgeArgv = ({ PATH }: Environment): readonly string[] => {
  const perl = findOnPath('perl', { PATH: ['/usr/bin', PATH].join(delimiter) })
  if (!perl) throw new Error(NOT_INSTALLED)
  return [perl, '-e', SCRIPT]
}

/** The bridge's own environment. The user's locale and settings for Perl could make it warn or fail. */
export const bridgeEnvironment = ({ PATH }: Environment): Environment => ({ PATH })

/** What the bridge must first get on its standard input, in order to start this program. */
export const bridgeInput = (argv: readonly string[], env: Environment): string => {
  const variables = Object.entries(env).filter(([, value]) => value !== undefined)
  const words = [String(variables.length), ...variables.flat(), ...argv]
  if (words.some((word) => word?.includes('\0')))
    throw new Error('an argument or a variable has a null character in it')
  const text = words.join('\0')
  return String(Buffer.byteLength(text)).padStart(LENGTH_DIGITS, '0') + text
}
