/* For LD_PRELOAD. Turns a bind to every interface into a bind to loopback, since gnutls-serv and
 * Mbed TLS's sample servers take no address. */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, const struct sockaddr *addr, socklen_t len)
{
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;

    if (len >= sizeof v4 && addr->sa_family == AF_INET) {
        memcpy(&v4, addr, sizeof v4);
        if (v4.sin_addr.s_addr == htonl(INADDR_ANY)) {
            v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
            return (int)syscall(SYS_bind, fd, &v4, sizeof v4);
        }
    } else if (len >= sizeof v6 && addr->sa_family == AF_INET6) {
        memcpy(&v6, addr, sizeof v6);
        if (IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr)) {
            v6.sin6_addr = in6addr_loopback;
            return (int)syscall(SYS_bind, fd, &v6, sizeof v6);
        }
    }
    return (int)syscall(SYS_bind, fd, addr, len);
}
