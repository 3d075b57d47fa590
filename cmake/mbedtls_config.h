// Of Mbed TLS, a release holds only the hashes and base64.
#define MBEDTLS_BASE64_C
#define MBEDTLS_MD_C
#define MBEDTLS_MD5_C
#define MBEDTLS_SHA1_C
#define MBEDTLS_SHA256_C
#define MBEDTLS_SHA512_C
