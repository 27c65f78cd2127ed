//! Whose certificates are trusted, and which proxy is used.

use std::fs;
use std::path::Path;

use ureq::tls::{Certificate, PemItem, parse_pem};
use ureq::{Proxy, ProxyProtocol};

use super::target::variable;
use crate::error::{InFile, Result, bail};

const CERTIFICATE_FILES: [&str; 2] = ["SSL_CERT_FILE", "CI_SERVER_TLS_CA_FILE"];
/// In curl's order. It does not read the last two for HTTPS, but some CI images set no other.
const PROXIES: [&str; 6] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "HTTP_PROXY", "http_proxy"];

/// The public authorities, and those of a company's own server or proxy.
pub(super) fn root_certificates() -> Result<Vec<Certificate<'static>>> {
    let files: Vec<String> = CERTIFICATE_FILES.iter().filter_map(|name| variable(&[name])).collect();
    public_roots_and(&files)
}

fn public_roots_and(files: &[String]) -> Result<Vec<Certificate<'static>>> {
    let mut roots: Vec<_> =
        webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|it| Certificate::from_der(it)).collect();
    for path in files {
        let (pem, before) = (fs::read(path).in_file(Path::new(path))?, roots.len());
        roots.extend(parse_pem(&pem).filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        }));
        if roots.len() == before {
            bail!(
                "{path}: an environment variable such as SSL_CERT_FILE names this file, but it holds no \
                 certificate. Name a PEM file, which has a line -----BEGIN CERTIFICATE-----, or unset the variable."
            );
        }
    }
    Ok(roots)
}

/// The first proxy that speaks HTTP, with the exceptions of `NO_PROXY`.
pub(super) fn proxy() -> Option<Proxy> {
    let mut named = PROXIES.iter().filter_map(|name| Proxy::new(&variable(&[name])?).ok());
    let proxy = named.find(|proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https))?;
    let mut builder = Proxy::builder(proxy.protocol()).host(proxy.host()).port(proxy.port());
    if let Some(username) = proxy.username() {
        builder = builder.username(username).password(proxy.password().unwrap_or_default());
    }
    let exceptions = variable(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
    for host in exceptions.split([',', ' ']).map(|host| host.trim_start_matches('.')).filter(|host| !host.is_empty()) {
        // As in curl, a name also matches its subdomains.
        builder = builder.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    builder.build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_authority_is_added_to_the_public_ones() {
        let public = public_roots_and(&[]).unwrap().len();
        let private = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/archive/tls/authority.pem");
        assert!(public > 50);
        assert_eq!(public_roots_and(&[private.into()]).unwrap().len(), public + 1);
    }
}
