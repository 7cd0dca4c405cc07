// Owners of Mbed TLS contexts and of secret bytes.
#pragma once

#include <mbedtls/pk.h>
#include <mbedtls/platform_util.h>
#include <mbedtls/x509_crt.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace app
{

// The context lives on the heap, so that pointers to it survive a move of its owner.
template <typename Context, void (*Init)(Context *), void (*Free)(Context *)> class Handle
{
public:
    Handle() : context_(new Context) { Init(get()); }
    Context *get() const { return context_.get(); }
    Context *operator->() const { return get(); }
    Context &operator*() const { return *get(); }

private:
    struct Release {
        void operator()(Context *context) const
        {
            Free(context);
            delete context;
        }
    };
    std::unique_ptr<Context, Release> context_;
};

using Key = Handle<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free>;
using Certificates = Handle<mbedtls_x509_crt, mbedtls_x509_crt_init, mbedtls_x509_crt_free>;
using Crl = Handle<mbedtls_x509_crl, mbedtls_x509_crl_init, mbedtls_x509_crl_free>;

template <typename T> struct WipingAllocator {
    using value_type = T;

    WipingAllocator() = default;
    template <typename U> explicit WipingAllocator(const WipingAllocator<U> &) {}

    T *allocate(size_t count) { return std::allocator<T>().allocate(count); }
    void deallocate(T *memory, size_t count)
    {
        mbedtls_platform_zeroize(memory, count * sizeof(T));
        std::allocator<T>().deallocate(memory, count);
    }
    bool operator==(const WipingAllocator &) const { return true; }
    bool operator!=(const WipingAllocator &) const { return false; }
};

using Bytes = std::vector<uint8_t>;
using SecretBytes = std::vector<uint8_t, WipingAllocator<uint8_t>>;

} // namespace app
