#!/usr/bin/env bash
# Runs Mbed TLS's ssl-opt.sh and compat.sh, which pit its programs, linked with build/'s
# libaketls.a, against each other, OpenSSL and GnuTLS. Needs user namespaces.
#
# usage: scripts/test.sh upstream-interop [ssl-opt|compat OPTION...]        options go to that script

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$(realpath "$0")")/../lib/common.sh"

need_packages gnutls-bin iproute2 lsof openssl perl
scripts/build.sh bind_loopback
# shellcheck source=scripts/lib/upstream-tree.sh
source scripts/lib/upstream-tree.sh
build_upstream_programs programs/test/udp_proxy \
    programs/ssl/{ssl_client2,ssl_server2,ssl_client1,ssl_server,ssl_fork_server} \
    programs/ssl/{ssl_pthread_server,dtls_client,dtls_server}

# Names the address for each server that takes one. on-loopback.sh sees to the rest.
sed -i -E 's/-accept (\$[A-Z_]*PORT)/-accept 127.0.0.1:\1/; s/=0\.0\.0\.0/=127.0.0.1/' \
    tests/{compat,ssl-opt}.sh
# compat.sh expects Camellia, which GnuTLS 3.7 no longer has in NORMAL.
camellia=$(printf ':+CAMELLIA-%s' {128,256}-{CBC,GCM})
sed -i "/G_SERVER_PRIO=/s/:+MD5:+PSK/:+MD5$camellia:+PSK/" tests/compat.sh
# udp_proxy drops a close_notify if the next connection is already waiting, and OpenSSL needs it.
sed -i '/P_CLI dtls=1 /s/reconnect=1"/reconnect=1 reco_delay=500"/' tests/ssl-opt.sh
# ssl-opt.sh fails to recognise a recent gnutls-serv.
export GNUTLS_NEXT_SERV=gnutls-serv

# usage: run PART SCRIPT OPTION...        leaves the logs in a folder of the part's own
run() {
    local folder=run-$1 script=$2.sh
    shift 2
    rm -rf "$folder"
    mkdir "$folder"
    ln -s ../tests/{"$script",opt-testcases,scripts} "$folder"
    if ! "$root/tests/upstream/on-loopback.sh" "$root/build/tests/upstream/libbind_loopback.so" \
        "$folder/$script" "$@" >"$folder/log" 2>&1; then
        grep -A 1 'FAIL$' "$folder/log" || true
        die "$tree/$folder/log: $(tail -n 1 "$folder/log")"
    fi
    echo "${folder#run-}: $(tail -n 1 "$folder/log")"
}

if (($#)); then
    run chosen "$@"
    exit
fi

# These two want GnuTLS to log "Error in protocol version", and 3.7 logs the client's alert instead.
not_in_ssl_opt='^Not supported version: srv max TLS 1\.[01]'
# This wants GnuTLS to offer compression, which it no longer has.
not_in_ssl_opt+='\|support for deflate compression'
# Upstream's default configuration has no NULL cipher.
not_with_peers=NULL
if ! openssl ciphers kDHE &>/dev/null || [[ $(gnutls-cli --priority NORMAL -l) != *_DHE_* ]]; then
    step "This system's OpenSSL or GnuTLS refuses finite-field Diffie-Hellman; leaving that out"
    not_in_ssl_opt+='\|^keyUsage cli 1.2: .*, DHE-RSA\|\(G->m\|m->G\).*ffdh'
    not_with_peers+='\|_DHE_'
fi

# The scripts mostly wait, so their parts run side by side.
parts=()
start() {
    run "$@" &
    parts+=($!)
}
start ssl-opt ssl-opt --test-suite ssl-opt --exclude "DTLS\|$not_in_ssl_opt"
start ssl-opt-dtls ssl-opt --test-suite ssl-opt --filter DTLS
start ssl-opt-more ssl-opt --exclude "$not_in_ssl_opt" \
    --test-suite handshake-generated,sample,tls13-compat,tls13-kex-modes,tls13-misc
start compat-self compat --peers mbedTLS --exclude NULL
start compat-tls compat --peers "OpenSSL GnuTLS" --modes tls12 --exclude "$not_with_peers"
# gnutls-cli 3.7.9 crashes after such a handshake, even with gnutls-serv.
start compat-dtls compat --peers "OpenSSL GnuTLS" --modes dtls12 \
    --exclude "$not_with_peers\|ECDHE_PSK"

failed=0
for part in "${parts[@]}"; do
    wait "$part" || failed=1
done
exit $failed
