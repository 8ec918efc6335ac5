import fcntl
import os
import socket
import struct
import termios
import threading
import time
from types import SimpleNamespace

import pytest
import serial
import serial.rfc2217

from edgelid_bridge.port import Port, PortError

RTS_AND_DTR = termios.TIOCM_RTS | termios.TIOCM_DTR


@pytest.fixture
def uart(monkeypatch):
    """Gives ptys what they lack of a UART: modem lines, raised at every open, and a send queue."""
    uart = SimpleNamespace(lines=0, raised_on_purpose=0, unsent_bytes=0)
    real_open, real_ioctl = os.open, fcntl.ioctl

    def open_(path, *arguments, **options):
        if str(path).startswith("/dev/"):
            uart.lines = RTS_AND_DTR
        return real_open(path, *arguments, **options)

    def ioctl(descriptor, request, argument):
        if request == termios.TIOCOUTQ:
            return struct.pack("I", uart.unsent_bytes)
        if request == termios.TIOCMBIC:
            uart.lines &= ~struct.unpack("I", argument)[0]
        elif request == termios.TIOCMBIS:
            uart.raised_on_purpose += 1
        else:
            return real_ioctl(descriptor, request, argument)
        return argument

    monkeypatch.setattr(os, "open", open_)
    monkeypatch.setattr(fcntl, "ioctl", ioctl)
    return uart


@pytest.fixture
def open_port(cleanup):
    def open_(name, baud=115200):
        port = Port(name, baud)
        cleanup(port.close)
        return port

    return open_


def test_rts_and_dtr_are_low_once_open(console, uart, open_port):
    open_port(console.port)
    assert (uart.lines, uart.raised_on_purpose) == (0, 0)


def test_a_second_program_is_refused_and_leaves_rts_and_dtr_low(console, uart, open_port):
    open_port(console.port)
    with pytest.raises(PortError, match="another program has it open"):
        open_port(console.port, 9600)
    assert uart.lines == 0
    assert termios.tcgetattr(console.device)[4] == termios.B115200


def test_bytes_that_never_leave_are_a_fault_and_do_not_hold_up_closing(
    plug_in, uart, open_port, monkeypatch
):
    port = open_port(plug_in(reading=False).port)
    uart.unsent_bytes = 5
    with pytest.raises(PortError, match="has stopped reading"):
        port.write(b"hello")
    flushed = []
    monkeypatch.setattr(termios, "tcflush", lambda _descriptor, queue: flushed.append(queue))
    port.close()
    assert flushed == [termios.TCOFLUSH]


def test_waiting_on_a_full_buffer_does_not_spin(console, open_port):
    port = open_port(console.port)
    console.refuse_bytes()
    cpu_s = time.thread_time()
    with pytest.raises(PortError, match="has stopped reading"):
        port.write(b"hello")
    assert time.thread_time() - cpu_s < 0.1


@pytest.mark.parametrize("use", [lambda port: port.write(b"x"), lambda port: list(port.read())])
def test_a_port_that_vanishes_is_named(console, open_port, use):
    port = open_port(console.port)
    console.unplug()
    with pytest.raises(PortError, match=f"{console.port} has gone away"):
        use(port)


def test_what_is_not_a_serial_port_is_named_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("keep")
    for path in (notes, tmp_path):
        with pytest.raises(PortError, match="it is not a serial port"):
            Port(str(path), 9600)
    assert notes.read_text() == "keep"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pyserial's own threading calls
def test_a_serial_server_carries_bytes_with_rts_and_dtr_low(cleanup, open_port):
    far_port = serial.serial_for_url("loop://")
    server = socket.create_server(("127.0.0.1", 0))
    cleanup(server.close)

    def echo():
        with server.accept()[0] as client:
            manager = serial.rfc2217.PortManager(far_port, SimpleNamespace(write=client.sendall))
            while data := client.recv(1024):
                client.sendall(b"".join(manager.escape(b"".join(manager.filter(data)))))

    threading.Thread(target=echo, daemon=True).start()
    port = open_port(f"rfc2217://127.0.0.1:{server.getsockname()[1]}?timeout=30", 9600)
    assert (far_port.rts, far_port.dtr, far_port.baudrate) == (False, False, 9600)
    port.write(b"\0\xffhello")
    echoed = b""
    for _ in range(200):
        if len(echoed := echoed + b"".join(port.read(wait=True))) == 7:
            break
    assert echoed == b"\0\xffhello"
