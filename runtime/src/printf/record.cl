#ifndef SW_PRINTF_PITCH
/* The words of the header. */
#define SW_PRINTF_FINGERPRINT 2
#define SW_PRINTF_RANGE 3
#define SW_PRINTF_ROOM 6
#define SW_PRINTF_SLOTS 7
#define SW_PRINTF_PITCH 8
#define SW_PRINTF_STRAYS 9
#define SW_PRINTF_HEADER 16

/* Counts a record of this work item. If there is room, marks it and returns where; else 0. */
SW_PRINTF_FUNCTION SW_PRINTF_WORD sw_printf_claim(
    SW_PRINTF_GLOBAL SW_PRINTF_WORD *sw_buffer, SW_PRINTF_WORD sw_fingerprint, SW_PRINTF_WORD sw_mark,
    SW_PRINTF_WORD sw_slots)
{
    /* Without `SWPRINTF` and version 1 or 2 it is somebody else's data, and is left alone. */
    if (sw_buffer[0] != 0x46544e4952505753UL || sw_buffer[1] - 1 > 1) return 0;
    /* A buffer for other formats is spoiled, so that the host says so. A fingerprint is only a hash,
       so staying inside the buffer rests on its number of slots. */
    if ((sw_buffer[SW_PRINTF_FINGERPRINT] != sw_fingerprint) | (sw_buffer[SW_PRINTF_SLOTS] < sw_slots)) {
        sw_buffer[SW_PRINTF_FINGERPRINT] = 0;
        return 0;
    }
    SW_PRINTF_GLOBAL SW_PRINTF_WORD *sw_len = sw_buffer + SW_PRINTF_RANGE;
    SW_PRINTF_WORD sw_x = SW_PRINTF_ID(0), sw_y = SW_PRINTF_ID(1), sw_z = SW_PRINTF_ID(2);
    if ((sw_x >= sw_len[0]) | (sw_y >= sw_len[1]) | (sw_z >= sw_len[2])) {
        SW_PRINTF_COUNT(sw_buffer + SW_PRINTF_STRAYS);
        return 0;
    }
    SW_PRINTF_WORD sw_item = (sw_z * sw_len[1] + sw_y) * sw_len[0] + sw_x;
    SW_PRINTF_WORD sw_record = sw_buffer[SW_PRINTF_HEADER + sw_item]++;
    if (sw_record >= sw_buffer[SW_PRINTF_ROOM]) return 0;
    SW_PRINTF_WORD sw_array = 1 + sw_record * (1 + sw_buffer[SW_PRINTF_SLOTS]);
    SW_PRINTF_WORD sw_at = SW_PRINTF_HEADER + sw_array * sw_buffer[SW_PRINTF_PITCH] + sw_item;
    sw_buffer[sw_at] = sw_mark;
    return sw_at;
}
#endif
