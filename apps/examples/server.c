/* Accepts one client on loopback and echoes what it sends. Port 0 picks a free port. */
#include "endpoint.h"

#include <netinet/in.h>
#include <sys/socket.h>

static bool announce(const mbedtls_net_context *listener)
{
    struct sockaddr_in address;
    socklen_t len = sizeof address;

    if (getsockname(listener->fd, (struct sockaddr *)&address, &len) != 0) {
        perror("getsockname");
        return false;
    }
    fprintf(stderr, "listening on %s:%d\n", LOOPBACK, ntohs(address.sin_port));
    return true;
}

static bool accept_one(endpoint *e, const char *port)
{
    mbedtls_net_context listener;

    mbedtls_net_init(&listener);
    bool success =
        ok(mbedtls_net_bind(&listener, LOOPBACK, port, MBEDTLS_NET_PROTO_TCP), "listening") &&
        announce(&listener) &&
        ok(mbedtls_net_accept(&listener, &e->socket, NULL, 0, NULL), "accepting");
    mbedtls_net_free(&listener);
    return success;
}

static bool echo(endpoint *e)
{
    unsigned char data[1024];
    int ret;

    while ((ret = mbedtls_ssl_read(&e->ssl, data, sizeof data)) > 0) {
        if (!endpoint_write(e, data, (size_t)ret)) {
            return false;
        }
    }
    return ended_cleanly(ret) && ok(mbedtls_ssl_close_notify(&e->ssl), "closing");
}

int main(int argc, char **argv)
{
    endpoint e;

    if (argc != 5) {
        fprintf(stderr, "usage: example-server PORT KEY CERT CLIENT_CERT\n");
        return 2;
    }
    bool success = endpoint_setup(&e, MBEDTLS_SSL_IS_SERVER, argv[2], argv[3], argv[4]) &&
                   accept_one(&e, argv[1]) && endpoint_handshake(&e, NULL) && echo(&e);
    endpoint_free(&e);
    return success ? 0 : 1;
}
