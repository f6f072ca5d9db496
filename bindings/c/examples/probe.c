/* Prints a position's outcome and winning moves in a misère game.
 *
 *     probe TABLE GAME [HEAP...]
 */
#include <stdio.h>
#include <stdlib.h>

#include "rownim.h"

static void check(RownimStatus status) {
    if (status != ROWNIM_OK) {
        fprintf(stderr, "status %d: %s\n", (int)status, rownim_message());
        exit((int)status);
    }
}

int main(int argc, char **argv) {
    uint32_t heaps[64];
    size_t heap_count = 0, move_count = 0;
    if (argc < 3 || argc > 3 + 64) {
        fprintf(stderr, "usage: probe TABLE GAME [HEAP...]\n");
        return 64;
    }
    for (int i = 3; i < argc; i++) heaps[heap_count++] = (uint32_t)strtoul(argv[i], NULL, 10);

    RownimTable *table;
    RownimInfo info;
    RownimOutcome outcome;
    check(rownim_open(argv[1], argv[2], ROWNIM_MISERE, &table));
    check(rownim_describe(table, &info));
    check(rownim_probe(table, heaps, heap_count, &outcome));
    printf("%s (%s): %s%s\n", info.game, info.kind, outcome.wins ? "win" : "loss", outcome.can_move ? "" : ", no move left");

    /* The first call counts the moves, and the second fetches them. */
    check(rownim_winning_moves(table, heaps, heap_count, NULL, 0, &move_count));
    RownimMove *moves = (RownimMove *)calloc(move_count + 1, sizeof *moves);
    check(rownim_winning_moves(table, heaps, heap_count, moves, move_count, &move_count));
    for (size_t i = 0; i < move_count; i++) {
        printf("%u ->", moves[i].heap);
        for (uint32_t leaf = 0; leaf < moves[i].leaf_count; leaf++) printf(" %u", moves[i].leaves[leaf]);
        printf("\n");
    }
    free(moves);
    rownim_close(table);
    return 0;
}
