// Packs or unpacks any normal form, by following the map that map.rs makes of it.
//
// This is C that both OpenCL and CUDA accept, once the back end has defined:
//   SW_KERNEL   what marks a kernel
//   SW_GLOBAL   the address space of a buffer, if there is a word for it
//   SW_ITEM     the number of this work item
//   SW_WORD     an unsigned type of 64 bits
//   SW_UNIT     the type to load and store, whose size divides every address and length
//
// Offsets are words that wrap, so a negative one is added as its two's complement.

typedef SW_WORD word;
typedef SW_UNIT unit;

typedef struct { word count, stride; } Loop;
// `start` is its first packed byte in the leaf. It is a run, or if `inner` is not 0 another dataloop.
typedef struct { word start, offset, inner; } Piece;
// Its loops follow it, innermost first. A piece after the last holds the leaf's size as its start.
typedef struct { word pieces, piece_count, loop_count; } Dataloop;

SW_KERNEL void stridewise_move(SW_GLOBAL unsigned char *data, SW_GLOBAL unsigned char *packed,
                               SW_GLOBAL const word *map, word origin, word packed_origin,
                               word size, word share, word packs)
{
    word position = (word)SW_ITEM * share;
    const word end = position + share < size ? position + share : size;

    while (position < end) {
        // Seek: go down the dataloops to the run that holds `position`, `skip` bytes into it.
        word leaf = origin, skip = position, inner = 0, turns_left, stride;
        SW_GLOBAL const Piece *first, *piece, *last;
        for (;;) {
            SW_GLOBAL const Dataloop *dataloop = (SW_GLOBAL const Dataloop *)(map + inner);
            SW_GLOBAL const Loop *loops = (SW_GLOBAL const Loop *)(dataloop + 1);
            first = (SW_GLOBAL const Piece *)(map + dataloop->pieces);
            last = first + dataloop->piece_count - 1;

            word index = skip / last[1].start;
            skip -= index * last[1].start;
            turns_left = stride = 0;
            for (word depth = 0; depth < dataloop->loop_count; depth++) {
                const word outer = depth + 1 < dataloop->loop_count ? index / loops[depth].count : 0;
                const word turn = index - outer * loops[depth].count;
                leaf += turn * loops[depth].stride;
                index = outer;
                if (depth == 0) {
                    turns_left = loops[0].count - 1 - turn;
                    stride = loops[0].stride;
                }
            }

            piece = first;
            for (word among = dataloop->piece_count; among > 1; among -= among / 2) {
                if (piece[among / 2].start <= skip) piece += among / 2;
            }
            skip -= piece->start;
            inner = piece->inner;
            if (inner == 0) break;
            leaf += piece->offset;
        }

        // Walk: move run after run along the innermost loop, with no more dividing.
        do {
            word len = piece[1].start - piece->start - skip;
            if (len > end - position) len = end - position;
            SW_GLOBAL unit *run = (SW_GLOBAL unit *)(data + (leaf + piece->offset + skip));
            SW_GLOBAL unit *dense = (SW_GLOBAL unit *)(packed + (packed_origin + position));
            SW_GLOBAL const unit *from = packs ? run : dense;
            SW_GLOBAL unit *to = packs ? dense : run;
            for (word i = 0; i < len / sizeof(unit); i++) to[i] = from[i];
            position += len;
            skip = 0;

            if (piece != last) {
                piece++;
            } else if (turns_left > 0) {
                turns_left--;
                leaf += stride;
                piece = first;
            } else {
                break;
            }
        } while (position < end && piece->inner == 0);
    }
}
