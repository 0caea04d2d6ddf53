/** Each names the file of all the authorities that some programs trust. */
export const TRUST_VARIABLES = [
  ...['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO', 'PIP_CERT'],
  ...['AWS_CA_BUNDLE', 'HTTPLIB2_CA_CERTS', 'CARGO_HTTP_CAINFO'],
];

/** What sends programs to the proxy. `trust` is the folder with the certificates that they need for secrets. */
export function listProxyVariables(url: string, trust?: string): Record<string, string> {
  const fill = (names: string[], value: string): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, value]));
  return {
    ...fill(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'], url),
    ...(trust && { ...fill(TRUST_VARIABLES, `${trust}/all.pem`), NODE_EXTRA_CA_CERTS: `${trust}/added.pem` }),
  };
}
