#pragma once

#include "common/handles.h"

namespace app
{

struct PemEntry {
    std::string where; // the file, with the entry's position if it has several: starts an error
    std::string label; // such as CERTIFICATE
    SecretBytes der;
};

// Splits a file into its entries, of which there is at least one. Line endings, indentation and
// text around the entries do not matter, and a DER file is one entry. Unlike the parser of
// Mbed TLS, it throws at a damaged entry instead of passing over it.
std::vector<PemEntry> split_pem(const std::string &path, const SecretBytes &content);

} // namespace app
