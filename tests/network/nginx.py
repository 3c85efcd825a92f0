"""docker/nginx.conf, with only its addresses and paths changed, and TLS added if asked."""

import getpass
import re

from tests.support import ROOT, Process, need_program


class Nginx(Process):
    """With `strips`, it removes that prefix from each path, as many proxies do."""

    def __init__(self, folder, port, gateway_ports, *, certificates=None, strips=None):
        text = re.sub(r"resolver .*| resolve(?=;)", "", (ROOT / "docker/nginx.conf").read_text())
        listen = f"listen 127.0.0.1:{port}"
        if certificates:
            listen += certificates.fill(
                " ssl; ssl_certificate {server}; ssl_certificate_key {server_key}"
            )
        text = text.replace("/tmp/", f"{folder}/").replace("listen 8080", listen)
        for number, gateway_port in enumerate(gateway_ports, 1):
            text = text.replace(f"gateway-{number}:8000", f"127.0.0.1:{gateway_port}")
        text = re.sub(r"server gateway-.*", "", text)
        if strips:
            text = text.replace("location / {", f"location {strips}/ {{")
            text = text.replace("http://gateways;", "http://gateways/;")
        (folder / "nginx.conf").write_text(text)
        command = [need_program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
        command += ["-g", f"daemon off; user {getpass.getuser()};"]
        super().__init__(command, port=port, log=folder / "nginx.log")
