"""slow_link.py BAUD MILLISECONDS COMMAND... runs COMMAND at the far end of a link of that speed and delay each way.

Like sshd, it takes all output at once and queues it, so the program feels no back pressure.
"""

import asyncio
import os
import pty
import sys
import termios
import time
import tty

BITS_A_BYTE = 10


async def carry(source: int, target: int, baud: int, delay: float) -> None:
    queue: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    def take() -> None:
        try:
            data = os.read(source, 65536)
        except OSError:  # how a pseudo-terminal ends
            data = b""
        if not data:
            asyncio.get_running_loop().remove_reader(source)
        queue.put_nowait((time.monotonic() + delay, data))

    asyncio.get_running_loop().add_reader(source, take)
    piece, due = max(baud // 1000, 1), 0.0
    while (item := await queue.get())[1]:
        due, data = max(due, item[0]), item[1]
        for start in range(0, len(data), piece):
            due += len(data[start:start + piece]) * BITS_A_BYTE / baud
            await asyncio.sleep(due - time.monotonic())
            os.write(target, data[start:start + piece])


async def relay(far: int, baud: int, delay: float) -> None:
    ways = [asyncio.create_task(carry(source, target, baud, delay)) for source, target in ((0, far), (far, 1))]
    await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)


def main(baud: int, delay: float, command: list[str]) -> int:
    size, modes = termios.tcgetwinsize(0), termios.tcgetattr(0)
    child, far = pty.fork()
    if not child:
        termios.tcsetwinsize(0, size)
        os.execvp(command[0], command)
    tty.setraw(0)
    asyncio.run(relay(far, baud, delay))
    os.close(far)
    termios.tcsetattr(0, termios.TCSADRAIN, modes)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2]) / 1000, sys.argv[3:]))
