#include "edgelid_receiver.h"

#include <string.h>

#define CRC_BYTES 4

const uint8_t edgelid_status_request[] = {
    0x00, 0x1b, 0x82, 0xa1, 0x76, 0x01, 0xa4, 0x74, 0x79, 0x70, 0x65, 0xae, 0x73, 0x74, 0x61, 0x74,
    0x75, 0x73, 0x5f, 0x72, 0x65, 0x71, 0x75, 0x65, 0x73, 0x74, 0x52, 0x17, 0x02, 0xd2, 0x00,
};

/* --- msgpack ---------------------------------------------------------------------------------- */

typedef enum { INVALID, NIL, BOOLEAN, UNSIGNED, FLOAT32, STRING, ARRAY, MAP, OTHER } value_kind;

typedef struct {
    value_kind kind;
    uint64_t number; /* its value, its bits, its length in bytes or its count of items */
    uint8_t *bytes;
} value;

/* After a failure every read is INVALID, so that `failed` needs checking only at the end. */
typedef struct {
    uint8_t *next;
    size_t left;
    bool failed;
} cursor;

static uint8_t *take(cursor *map, uint64_t count) {
    uint8_t *taken = map->next;
    if (count > map->left) map->failed = true;
    if (map->failed) return NULL;
    map->next += count;
    map->left -= (size_t)count;
    return taken;
}

static uint64_t take_big_endian(cursor *map, unsigned width) {
    const uint8_t *byte = take(map, width);
    uint64_t number = 0;
    while (byte && width--) number = number << 8 | *byte++;
    return number;
}

static value sized(cursor *map, value_kind kind, uint64_t length) {
    return (value){kind, length, take(map, length)};
}

static value numbered(value_kind kind, uint64_t number) { return (value){kind, number, NULL}; }

/* OTHER is what no known key holds: bin, ext, float 64 and signed integers. */
static value value_after(cursor *map, unsigned tag) {
    if (tag <= 0x7f) return numbered(UNSIGNED, tag);
    if (tag <= 0x8f) return numbered(MAP, tag - 0x80);
    if (tag <= 0x9f) return numbered(ARRAY, tag - 0x90);
    if (tag <= 0xbf) return sized(map, STRING, tag - 0xa0);
    if (tag == 0xc0) return numbered(NIL, 0);
    if (tag == 0xc1) return numbered(INVALID, 0);
    if (tag <= 0xc3) return numbered(BOOLEAN, tag - 0xc2);
    if (tag <= 0xc6) return sized(map, OTHER, take_big_endian(map, 1u << (tag - 0xc4)));
    if (tag <= 0xc9) return sized(map, OTHER, take_big_endian(map, 1u << (tag - 0xc7)) + 1);
    if (tag == 0xca) return numbered(FLOAT32, take_big_endian(map, 4));
    if (tag == 0xcb) return sized(map, OTHER, 8);
    if (tag <= 0xcf) return numbered(UNSIGNED, take_big_endian(map, 1u << (tag - 0xcc)));
    if (tag <= 0xd3) return sized(map, OTHER, 1u << (tag - 0xd0));
    if (tag <= 0xd8) return sized(map, OTHER, (1u << (tag - 0xd4)) + 1);
    if (tag <= 0xdb) return sized(map, STRING, take_big_endian(map, 1u << (tag - 0xd9)));
    if (tag <= 0xdd) return numbered(ARRAY, take_big_endian(map, 2u << (tag - 0xdc)));
    if (tag <= 0xdf) return numbered(MAP, take_big_endian(map, 2u << (tag - 0xde)));
    return numbered(OTHER, 0);
}

static value read_any(cursor *map) {
    value read = value_after(map, (unsigned)take_big_endian(map, 1));
    if (read.kind == INVALID) map->failed = true;
    return map->failed ? numbered(INVALID, 0) : read;
}

static value read_kind(cursor *map, value_kind kind, uint64_t most) {
    value read = read_any(map);
    if (read.kind != kind || read.number > most) map->failed = true;
    return map->failed ? numbered(INVALID, 0) : read;
}

static bool skip_nil(cursor *map) { return map->left && *map->next == 0xc0 && take(map, 1); }

/* Counts rather than recurses, so that no nesting can exhaust a small stack. */
static void skip_value(cursor *map) {
    for (uint64_t due = 1; due && !map->failed; due--) {
        value read = read_any(map);
        if (read.kind == ARRAY) due += read.number;
        if (read.kind == MAP) due += 2 * read.number;
    }
}

static uint32_t read_count(cursor *map) {
    return (uint32_t)read_kind(map, UNSIGNED, UINT32_MAX).number;
}

static bool read_flag(cursor *map) { return read_kind(map, BOOLEAN, 1).number; }

static float read_probability(cursor *map) {
    const uint32_t bits_of_one = 0x3f800000; /* negatives and NaN lie above it too */
    uint32_t bits = (uint32_t)read_kind(map, FLOAT32, bits_of_one).number;
    float probability;
    memcpy(&probability, &bits, sizeof probability);
    return probability;
}

/* Moves the text back over its own header, to make room for a terminator. */
static const char *read_text(cursor *map) {
    value text = read_kind(map, STRING, EDGELID_MAX_STUFFED_BYTES);
    if (map->failed) return "";
    char *moved = memmove(text.bytes - 1, text.bytes, (size_t)text.number);
    moved[text.number] = '\0';
    return moved;
}

/* The word's place among `words`, counted from 1, or 0. */
static int read_choice(cursor *map, const char *const *words) {
    const char *word = read_text(map);
    for (int place = 0; words[place]; place++)
        if (!strcmp(word, words[place])) return place + 1;
    return 0;
}

/* --- messages --------------------------------------------------------------------------------- */

static const char *const TYPES[] = {"hello", "decision", "heartbeat", "fault", NULL};
static const char *const STATUSES[] = {
    "identified", "uncertain", "other_language", "no_speech", NULL};
static const char *const STATES[] = {"ok", "deaf", NULL};

#define KEY_IS(name) (!strcmp(key, name))

static void read_outcome_key(cursor *map, const char *key, edgelid_outcome *into) {
    if (KEY_IS("transmission")) into->transmission = read_count(map);
    else if (KEY_IS("time_ms")) into->time_ms = read_kind(map, UNSIGNED, UINT64_MAX).number;
    else if (KEY_IS("status")) into->status = (edgelid_status)read_choice(map, STATUSES);
    else if (KEY_IS("language")) into->language = skip_nil(map) ? "" : read_text(map);
    else if (KEY_IS("confidence")) into->confidence = read_probability(map);
    else skip_value(map);
}

static size_t read_key_count(cursor *map) { return (size_t)read_kind(map, MAP, map->left).number; }

static void read_last_final(cursor *map, edgelid_outcome *into) {
    for (size_t keys = skip_nil(map) ? 0 : read_key_count(map); keys; keys--)
        read_outcome_key(map, read_text(map), into);
}

static void read_languages(cursor *map, const char **into) {
    for (uint64_t count = read_kind(map, ARRAY, EDGELID_MAX_LANGUAGES).number; count; count--)
        *into++ = read_text(map);
    *into = NULL;
}

static void read_message_key(cursor *map, const char *key, edgelid_message *into) {
    if (KEY_IS("type")) into->type = (edgelid_type)read_choice(map, TYPES);
    else if (KEY_IS("boot")) into->boot = read_count(map);
    else if (KEY_IS("seq")) into->seq = read_count(map);
    else if (KEY_IS("channel_count")) into->channel_count = read_count(map);
    else if (KEY_IS("language_count")) into->language_count = read_count(map);
    else if (KEY_IS("languages")) read_languages(map, into->languages);
    else if (KEY_IS("channel")) into->channel = read_text(map);
    else if (KEY_IS("index")) into->index = read_count(map);
    else if (KEY_IS("final")) into->final = read_flag(map);
    else if (KEY_IS("late")) into->late = read_flag(map);
    else if (KEY_IS("state")) into->state = (edgelid_state)read_choice(map, STATES);
    else if (KEY_IS("faults")) into->faults = read_count(map);
    else if (KEY_IS("dropped")) into->dropped = read_count(map);
    else if (KEY_IS("shed")) into->shed = read_count(map);
    else if (KEY_IS("last_final")) read_last_final(map, &into->last_final);
    else if (KEY_IS("component")) into->component = read_text(map);
    else if (KEY_IS("message")) into->message = read_text(map);
    else if (KEY_IS("cleared")) into->cleared = read_flag(map);
    else read_outcome_key(map, key, &into->decision);
}

static void note_breaks(edgelid_receiver *receiver, edgelid_message *message) {
    if (receiver->has_heard) {
        message->restarted = message->boot != receiver->boot;
        message->missed = message->seq - (message->restarted ? 0 : receiver->next_seq);
    }
    receiver->has_heard = true;
    receiver->boot = message->boot;
    receiver->next_seq = message->seq + 1;
}

static edgelid_result read_map(edgelid_receiver *receiver, size_t length, edgelid_message *out) {
    edgelid_message message = {
        .channel = "", .component = "", .message = "",
        .decision.language = "", .last_final.language = "",
    };
    cursor map = {receiver->buffer, length, false};
    uint32_t version = 0;
    bool has_type = false, has_seq = false;

    for (size_t keys = read_key_count(&map); keys; keys--) {
        const char *key = read_text(&map);
        has_type |= KEY_IS("type");
        has_seq |= KEY_IS("seq");
        if (KEY_IS("v")) version = read_count(&map);
        else read_message_key(&map, key, &message);
    }
    if (map.failed || map.left || !has_type) return EDGELID_BAD_MAP;
    if (version != EDGELID_VERSION) return EDGELID_BAD_VERSION;
    if (has_seq) note_breaks(receiver, &message);
    *out = message;
    return EDGELID_MESSAGE;
}

/* --- frames ----------------------------------------------------------------------------------- */

/* Undoes COBS in place. */
static bool unstuff(uint8_t *bytes, size_t *length) {
    size_t from = 0, to = 0;
    while (from < *length) {
        size_t run = bytes[from++] - 1u;
        if (run > *length - from) return false;
        memmove(bytes + to, bytes + from, run);
        from += run;
        to += run;
        if (from < *length) bytes[to++] = 0; /* a run of 254, which has no zero, fills the buffer */
    }
    *length = to;
    return true;
}

static bool ends_in_its_crc(const uint8_t *bytes, size_t length) {
    const uint32_t polynomial = 0xedb88320, residue = 0xdebb20e3;
    uint32_t crc = 0xffffffff;
    for (size_t at = 0; at < length; at++) {
        crc ^= bytes[at];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
    }
    return length >= CRC_BYTES && crc == residue;
}

edgelid_result edgelid_receive(edgelid_receiver *receiver, uint8_t byte, edgelid_message *message) {
    if (byte != 0) {
        if (receiver->length == sizeof receiver->buffer) receiver->overflowed = true;
        else receiver->buffer[receiver->length++] = byte;
        return EDGELID_NOTHING_YET;
    }
    size_t length = receiver->length;
    bool overflowed = receiver->overflowed;
    receiver->length = 0;
    receiver->overflowed = false;

    if (length == 0) return EDGELID_NOTHING_YET;
    if (overflowed) return EDGELID_TOO_LONG;
    if (!unstuff(receiver->buffer, &length)) return EDGELID_BAD_COBS;
    if (!ends_in_its_crc(receiver->buffer, length)) return EDGELID_BAD_CRC;
    return read_map(receiver, length - CRC_BYTES, message);
}
