package proxy

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"time"
)

// Vouch makes the proxy a certificate for the mirrors that take credentials over TLS. It returns the
// authorities that the sandbox must then trust, or nothing if there is no such mirror. The keys stay in memory.
func (p *Proxy) Vouch() (bundle []byte, err error) {
	now := time.Now()
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "stile's proxy"}, NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 6, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, m := range p.mirrors {
		switch ip := net.ParseIP(m.url.Hostname()); {
		case !p.Registries || m.authorization == "" || m.url.Scheme != "https":
		case ip != nil:
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		default:
			leaf.DNSNames = append(leaf.DNSNames, m.url.Hostname())
		}
	}
	if leaf.DNSNames == nil && leaf.IPAddresses == nil {
		return nil, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "stile's sandbox"}, NotBefore: leaf.NotBefore, NotAfter: leaf.NotAfter, SubjectKeyId: []byte("stile"),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}
	root, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	if err != nil {
		return nil, err
	}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), key)
	if err != nil {
		return nil, err
	}
	p.certificate = &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
	system := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
	return append(certificatesIn(append(system, p.authorities...)), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root})...), nil
}

// roots are the authorities by which the proxy knows a mirror.
func (s *Settings) roots() *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(certificatesIn(s.authorities))
	return pool
}

// certificatesIn leaves out a file that holds a key too, since confined code will read the result.
func certificatesIn(files []string) (bundle []byte) {
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		text, _ := os.ReadFile(file) // most are absent
		if bytes.Contains(text, []byte("BEGIN CERTIFICATE")) && !bytes.Contains(text, []byte("PRIVATE KEY")) {
			bundle = append(append(bundle, text...), '\n')
		}
	}
	return bundle
}
