"""Which account of this machine holds the other end of a connection. Only Linux tells.

The question is that of sock_diag(7), about one socket. It takes microseconds, so every request can
ask anew. Reading /proc/net/tcp takes milliseconds, and a remembered port may have changed hands.
"""

import os
import socket
import struct
import sys
from ipaddress import ip_address

from .options import LOOPBACK

Address = tuple[str, int]

_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_TCP_ESTABLISHED = 1
_ANY_COOKIE = 2**64 - 1
_HEADER = struct.Struct("=IHH8x")  # nlmsghdr: length, type, flags
_REQUEST = struct.Struct("=BB2xI")  # inet_diag_req_v2: family, protocol, states
_SOCKET_ID = struct.Struct("!HH16s16s4xQ")  # inet_diag_sockid: ports, addresses, cookie
_REPLY = struct.Struct("=xB62xII")  # inet_diag_msg: state, user id, inode


def peer_account(client: Address, server: Address) -> int | None:
    """The user id that has connected from `client`, or None if the system does not tell."""
    if sys.platform != "linux":
        return None
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.connect((0, 0))  # so that no process can answer in the kernel's place
            kernel.send(_question(client, server))
            reply = kernel.recv(4096, socket.MSG_DONTWAIT)
    except OSError:
        return None
    _, kind, _ = _HEADER.unpack_from(reply)
    if kind != _SOCK_DIAG_BY_FAMILY:
        return None
    state, account, inode = _REPLY.unpack_from(reply, _HEADER.size)
    # A socket that has been closed lingers, and is reported as root's.
    return int(account) if state == _TCP_ESTABLISHED and inode else None


def is_own(account: int | None) -> bool:
    return sys.platform == "linux" and account == os.geteuid()


def tells_accounts() -> bool:
    """Found by trying, since a sandbox may withhold the answer even on Linux."""
    with (
        socket.create_server((LOOPBACK, 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        return is_own(peer_account(client.getsockname(), server.getsockname()))


def _question(client: Address, server: Address) -> bytes:
    source, target = ip_address(client[0]), ip_address(server[0])
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    body = _REQUEST.pack(family, socket.IPPROTO_TCP, 1 << _TCP_ESTABLISHED)
    body += _SOCKET_ID.pack(client[1], server[1], source.packed, target.packed, _ANY_COOKIE)
    return _HEADER.pack(_HEADER.size + len(body), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST) + body
