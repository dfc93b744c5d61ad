"""Check claims and notes in a browser. The page runs regproof itself, so no text leaves the browser.

regproof web                       serve the page to this machine, and print its link
regproof web site                  write it to the folder `site`, for any web host
regproof web site --pyodide DIR    with its own copy of Python
"""

import argparse
from pathlib import Path

from derivations.errors import InputError
from derivations.web.server import LOOPBACK, USUAL_PORT, server
from derivations.web.site import site, write_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="write a static site to this folder")
    parser.add_argument("--pyodide", type=Path, metavar="FOLDER", help="take Pyodide from here, not from its CDN")
    parser.add_argument("--port", type=int, metavar="N", help=f"serve on this port (default: {USUAL_PORT}, if free)")


def run(args: argparse.Namespace) -> int:
    if args.port is not None and (args.folder or not 0 <= args.port < 2**16):
        raise InputError("--port takes a number from 0 to 65535, and does not go with a folder")
    files = site(args.pyodide)
    if args.folder:
        write_site(args.folder, files)
        print(f"wrote the site to {args.folder}; put that folder on a web host")
        return 0
    with server(files, args.port) as serving:
        print(f"Open http://{LOOPBACK}:{serving.server_port}/ in a browser. Ctrl-C stops the server.", flush=True)
        serving.serve_forever()
    return 0
