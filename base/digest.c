#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

Digest digest_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (Digest){hash.high64, hash.low64};
}

DigestText digest_text(Digest digest)
{
    DigestText result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
    return result;
}
