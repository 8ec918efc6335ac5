/* Prints all that the C receiver makes of standard input, a JSON value to a line. */

#define _POSIX_C_SOURCE 200112L /* for getchar_unlocked */

#include <inttypes.h>
#include <stdio.h>

#include "edgelid_receiver.h"

static const char *const RESULTS[] = {
    "", "", "too_long", "bad_cobs", "bad_crc", "bad_map", "bad_version"};
static const char *const TYPES[] = {"", "hello", "decision", "heartbeat", "fault"};
static const char *const STATUSES[] = {
    "", "identified", "uncertain", "other_language", "no_speech"};
static const char *const STATES[] = {"", "ok", "deaf"};

static void print_text(const char *text) {
    putchar('"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\') printf("\\u%04x", *text);
        else putchar(*text);
    }
    printf("\",");
}

#define TEXT(key, text) (printf("\"" key "\":"), print_text(text))
#define NUMBER(from, key) printf("\"" #key "\":%" PRIu64 ",", (uint64_t)(from)->key)

static void print_outcome(const edgelid_outcome *outcome) {
    NUMBER(outcome, transmission), NUMBER(outcome, time_ms);
    TEXT("status", STATUSES[outcome->status]), TEXT("language", outcome->language);
    printf("\"confidence\":%.17g}", (double)outcome->confidence);
}

static void print_message(const edgelid_message *m) {
    putchar('{');
    TEXT("type", TYPES[m->type]), TEXT("state", STATES[m->state]), TEXT("channel", m->channel);
    TEXT("component", m->component), TEXT("message", m->message);
    NUMBER(m, boot), NUMBER(m, seq), NUMBER(m, restarted), NUMBER(m, missed), NUMBER(m, index);
    NUMBER(m, channel_count), NUMBER(m, language_count), NUMBER(m, faults), NUMBER(m, dropped);
    NUMBER(m, shed), NUMBER(m, final), NUMBER(m, late), NUMBER(m, cleared);
    printf("\"languages\":[");
    for (const char *const *language = m->languages; *language; language++) print_text(*language);
    printf("null],\"last_final\":{");
    print_outcome(&m->last_final);
    putchar(',');
    print_outcome(&m->decision);
    putchar('\n');
}

int main(void) {
    edgelid_receiver receiver = {0};
    edgelid_message message;
    for (int byte; (byte = getchar_unlocked()) != EOF;) {
        edgelid_result result = edgelid_receive(&receiver, (uint8_t)byte, &message);
        if (result == EDGELID_MESSAGE) print_message(&message);
        else if (result != EDGELID_NOTHING_YET) printf("\"%s\"\n", RESULTS[result]);
    }
    return 0;
}
