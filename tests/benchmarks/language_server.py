"""A client that asks a language server where a name is used and whether it is defined."""

import json
import subprocess
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname


class LanguageServer:
    """A conversation with a server's process, in the Language Server Protocol."""

    def __init__(self, process):
        self._process = process
        self._numbers = count()

    def notify(self, method, **parameters):
        self._send(method=method, params=parameters)

    def request(self, method, **parameters):
        number = next(self._numbers)
        self._send(id=number, method=method, params=parameters)
        reply = self.wait_for(lambda message: message.get("id") == number and "method" not in message)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def wait_for(self, is_wanted):
        """Return the next wanted message. The server's own requests get empty answers meanwhile."""
        while not is_wanted(message := self._receive()):
            if "id" in message and "method" in message:
                self._send(id=message["id"], result=None)
        return message

    def open(self, path, language, text):
        document = {"uri": path.as_uri(), "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def references(self, path, line, column):
        """Return the (path, line) of each reference to the name at a place. Lines count from 1."""
        found = self.request(
            "textDocument/references",
            textDocument={"uri": path.as_uri()},
            position={"line": line - 1, "character": column},
            context={"includeDeclaration": False},
        )
        return [(_path_of(each["uri"]), each["range"]["start"]["line"] + 1) for each in found or ()]

    def has_definition(self, path, line, column):
        position = {"line": line - 1, "character": column}
        document = {"uri": path.as_uri()}
        with suppress(RuntimeError):  # The file is in no crate or package.
            return bool(self.request("textDocument/definition", textDocument=document, position=position))
        return False

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self):
        headers = dict(
            line.split(b": ") for line in iter(lambda: self._process.stdout.readline().strip(), b"")
        )
        return json.loads(self._process.stdout.read(int(headers[b"Content-Length"])))


@contextmanager
def language_server(command, root):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root) as process:
        try:
            server = LanguageServer(process)
            folders = [{"uri": root.as_uri(), "name": root.name}]
            server.request(
                "initialize",
                processId=None,
                rootUri=root.as_uri(),
                workspaceFolders=folders,
                capabilities={"experimental": {"serverStatusNotification": True}},
                initializationOptions={"checkOnSave": False, "diagnosticsDelay": "1h", "staticcheck": False},
            )
            server.notify("initialized")
            yield server
        finally:
            process.terminate()


def _path_of(uri):
    return Path(url2pathname(urlparse(uri).path))
