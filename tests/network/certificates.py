"""A private CA, and certificates from it, in files."""

import ssl

import trustme


class Certificates:
    """`server` is for 127.0.0.1, and not for the name localhost."""

    def __init__(self, folder):
        authority = trustme.CA()
        self.ca, self.other_ca = folder / "ca.pem", folder / "other-ca.pem"
        authority.cert_pem.write_to_path(self.ca)
        trustme.CA().cert_pem.write_to_path(self.other_ca)
        self.server, self.server_key = self._issue(authority, "127.0.0.1", folder / "server")
        self.client, self.client_key = self._issue(authority, "rostra", folder / "client")

    @staticmethod
    def _issue(authority, name, stem):
        issued = authority.issue_cert(name)
        files = stem.with_suffix(".pem"), stem.with_suffix(".key")
        issued.cert_chain_pems[0].write_to_path(files[0])
        issued.private_key_pem.write_to_path(files[1])
        return files

    def serving(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.server, self.server_key)
        return context

    def trusting(self):
        return ssl.create_default_context(cafile=self.ca)

    def fill(self, text):
        """Replace `{ca}` and the like with the files' paths."""
        return text.format(**vars(self))
