/* Receives edgelid's serial messages in console firmware. C99, with no heap and no global state. */

#ifndef EDGELID_RECEIVER_H
#define EDGELID_RECEIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EDGELID_VERSION 1
#define EDGELID_MAX_STUFFED_BYTES 255
#define EDGELID_MAX_LANGUAGES 16

typedef enum {
    EDGELID_NOTHING_YET,
    EDGELID_MESSAGE,
    /* The rest say why a frame was refused. */
    EDGELID_TOO_LONG,
    EDGELID_BAD_COBS,
    EDGELID_BAD_CRC,
    EDGELID_BAD_MAP,
    EDGELID_BAD_VERSION
} edgelid_result;

/* In each of these three, the first stands for any word that this receiver does not know. */
typedef enum {
    EDGELID_TYPE_UNKNOWN,
    EDGELID_HELLO,
    EDGELID_DECISION,
    EDGELID_HEARTBEAT,
    EDGELID_FAULT
} edgelid_type;

typedef enum {
    EDGELID_STATUS_UNKNOWN,
    EDGELID_IDENTIFIED,
    EDGELID_UNCERTAIN,
    EDGELID_OTHER_LANGUAGE,
    EDGELID_NO_SPEECH
} edgelid_status;

typedef enum { EDGELID_STATE_UNKNOWN, EDGELID_OK, EDGELID_DEAF } edgelid_state;

typedef struct {
    uint64_t time_ms;
    uint32_t transmission;
    edgelid_status status;
    const char *language;
    float confidence;
} edgelid_outcome;

/* A key that is absent or nil leaves 0, false or "". The strings lie in the receiver's buffer:
 * copy any that you need before you feed the next byte. */
typedef struct {
    edgelid_type type;
    uint32_t boot, seq;
    bool restarted;  /* the boot id differs from the last message's */
    uint32_t missed; /* frames lost just before this one */

    /* hello */
    uint32_t channel_count, language_count;
    const char *languages[EDGELID_MAX_LANGUAGES + 1]; /* up to a NULL */

    /* decision and heartbeat */
    const char *channel;
    uint32_t index;

    /* decision */
    edgelid_outcome decision;
    bool final, late;

    /* heartbeat */
    edgelid_state state;
    uint32_t faults, dropped, shed;
    edgelid_outcome last_final; /* its transmission is 0 if there has been none */

    /* fault */
    const char *component, *message;
    bool cleared;
} edgelid_message;

/* Start it as all zeros. */
typedef struct {
    uint8_t buffer[EDGELID_MAX_STUFFED_BYTES];
    bool overflowed, has_heard;
    size_t length;
    uint32_t boot, next_seq;
} edgelid_receiver;

/* Feed one byte from the line. `message` is written only when the result is EDGELID_MESSAGE. */
edgelid_result edgelid_receive(edgelid_receiver *receiver, uint8_t byte, edgelid_message *message);

/* Send these bytes to get a hello, each standing fault and a heartbeat for each channel. */
extern const uint8_t edgelid_status_request[31];

#ifdef __cplusplus
}
#endif

#endif
