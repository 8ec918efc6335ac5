/* A console with a language lamp for each channel. Standard input stands in for the UART's
 * receiver, standard output for its transmitter, and standard error for the lamps.
 *
 *     cc -std=c99 example.c edgelid_receiver.c -o console
 *     stty -F /dev/ttyUSB0 115200 raw -echo && ./console <>/dev/ttyUSB0 >&0
 */

#include <stdio.h>
#include <string.h>

#include "edgelid_receiver.h"

#define CHANNELS 8

typedef struct {
    uint32_t last_final; /* a transmission id */
    bool deaf;
} lamp;

static lamp lamps[CHANNELS];

static void request_status(void) {
    fwrite(edgelid_status_request, 1, sizeof edgelid_status_request, stdout);
    fflush(stdout);
}

static void show(const char *channel, const char *text) {
    fprintf(stderr, "%s: %s\n", channel, text);
}

/* A final can come twice, from a heartbeat and late. An old one must not replace a newer. */
static void decide(lamp *lamp, const char *channel, const edgelid_outcome *outcome, bool final) {
    if (outcome->transmission <= lamp->last_final) return;
    if (final) lamp->last_final = outcome->transmission;
    show(channel, outcome->status == EDGELID_IDENTIFIED ? outcome->language : "off");
}

static void handle(const edgelid_message *message) {
    if (message->restarted) memset(lamps, 0, sizeof lamps); /* transmission ids start again */
    if (message->missed) request_status();
    if (message->type == EDGELID_FAULT)
        show(message->component, message->cleared ? "working again" : message->message);
    if (message->index < 1 || message->index > CHANNELS) return;

    lamp *lamp = &lamps[message->index - 1];
    if (message->type == EDGELID_DECISION)
        decide(lamp, message->channel, &message->decision, message->final);
    if (message->type == EDGELID_HEARTBEAT) {
        decide(lamp, message->channel, &message->last_final, true);
        bool deaf = message->state == EDGELID_DEAF;
        if (deaf != lamp->deaf) show(message->channel, deaf ? "no audio" : "audio is back");
        lamp->deaf = deaf;
    }
}

int main(void) {
    static edgelid_receiver receiver;
    edgelid_message message;

    request_status();
    for (int byte; (byte = getchar()) != EOF;)
        if (edgelid_receive(&receiver, (uint8_t)byte, &message) == EDGELID_MESSAGE)
            handle(&message);
    return 0;
}
