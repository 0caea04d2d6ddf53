import { generateKeyPairSync, hash, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { AsnConvert, OctetString } from '@peculiar/asn1-schema';
import * as x509 from '@peculiar/asn1-x509';

const DAY_MS = 86_400_000;
const [COMMON_NAME, ECDSA_WITH_SHA256] = ['2.5.4.3', '1.2.840.10045.4.3.2'];
const MAX_KEPT = 256;

/** Vouches for the hosts that have a secret, to the cells of one executor. Its key is never written anywhere. */
export class Authority {
  private readonly keys = createKeys();
  private readonly serverKeys = createKeys();
  private readonly name = `inline-tool-executor ${randomBytes(8).toString('hex')}`;
  private readonly contexts = new Map<string, SecureContext>();
  /** In PEM. */
  readonly certificate = this.issue(this.name, this.keys.publicKey, [
    extend(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true, pathLenConstraint: 0 }), true),
    extend(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.keyCertSign), true),
  ]);

  /** What a TLS server for that name or address needs. */
  certify(host: string): SecureContext {
    const known = this.contexts.get(host);
    if (known) return known;
    const name = new x509.GeneralName(isIP(host) ? { iPAddress: host } : { dNSName: host });
    const cert = this.issue('inline-tool-executor proxy', this.serverKeys.publicKey, [
      extend(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName([name])),
      extend(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.digitalSignature), true),
      extend(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
    ]);
    const key = this.serverKeys.privateKey.export({ type: 'pkcs8', format: 'pem' });
    const context = createSecureContext({ cert, key });
    if (this.contexts.size >= MAX_KEPT) this.contexts.clear();
    this.contexts.set(host, context);
    return context;
  }

  /** Python 3.13 refuses a certificate without the two key identifiers. */
  private issue(subject: string, key: KeyObject, extensions: x509.Extension[]): string {
    const algorithm = new x509.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
    const keyIdentifier = new x509.KeyIdentifier(identify(this.keys.publicKey));
    const tbsCertificate = new x509.TBSCertificate({
      version: x509.Version.v3,
      serialNumber: Uint8Array.of(1, ...randomBytes(15)).buffer,
      signature: algorithm,
      issuer: toName(this.name),
      subject: toName(subject),
      validity: new x509.Validity({ notBefore: addDays(-1), notAfter: addDays(3650) }),
      subjectPublicKeyInfo: AsnConvert.parse(toDer(key), x509.SubjectPublicKeyInfo),
      extensions: new x509.Extensions([
        ...extensions,
        extend(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(identify(key))),
        extend(x509.id_ce_authorityKeyIdentifier, new x509.AuthorityKeyIdentifier({ keyIdentifier })),
      ]),
    });
    const signature = sign('sha256', Buffer.from(AsnConvert.serialize(tbsCertificate)), this.keys.privateKey);
    const signatureValue = Uint8Array.from(signature).buffer;
    const certificate = new x509.Certificate({ tbsCertificate, signatureAlgorithm: algorithm, signatureValue });
    return new X509Certificate(Buffer.from(AsnConvert.serialize(certificate))).toString();
  }
}

function createKeys(): { publicKey: KeyObject; privateKey: KeyObject } {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' });
}

function extend(extnID: string, value: object, critical = false): x509.Extension {
  return new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

function toName(text: string): x509.Name {
  const value = new x509.AttributeValue({ utf8String: text });
  const attribute = new x509.AttributeTypeAndValue({ type: COMMON_NAME, value });
  return new x509.Name([new x509.RelativeDistinguishedName([attribute])]);
}

function toDer(key: KeyObject): Buffer {
  return key.export({ type: 'spki', format: 'der' });
}

function identify(key: KeyObject): Buffer {
  return hash('sha1', toDer(key), 'buffer');
}

/** In whole seconds, as a certificate has them. */
function addDays(days: number): Date {
  return new Date(1000 * Math.floor((Date.now() + days * DAY_MS) / 1000));
}
