// A parser turns bits into tokens, one Huffman code in each cycle. A copier turns tokens into bytes,
// up to four in each cycle, from the RAM or, where that would be stale, from the last 20 bytes.
module deflate_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] in_data,
  input  logic [2:0]  in_count,
  input  logic        in_last,
  input  logic [15:0] in_dictionary,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] out_data,
  output logic [2:0]  out_count,
  output logic        out_last,
  output logic [2:0]  out_status,
  output logic        ram_re,
  output logic [12:0] ram_raddr,
  input  logic [31:0] ram_rdata,
  output logic        ram_we,
  output logic [12:0] ram_waddr,
  output logic [31:0] ram_wdata
);
  // A token is a kind, a number of bytes, and a value: the bytes, the distance - 1, or the status.
  localparam logic [1:0] BYTES = 2'd0, FINISH = 2'd1, MATCH = 2'd2, PRELOAD = 2'd3;
  localparam int RECENT = 20;

  localparam logic [3:0] IDLE = 4'd0, START = 4'd1, HEADER = 4'd2, STORED_SIZE = 4'd3,
    STORED = 4'd4, SIZES = 4'd5, FIRST_LENGTHS = 4'd6, LENGTHS = 4'd7, PREPARE = 4'd8, PLACE = 4'd9,
    SYMBOL = 4'd10, DISTANCE = 4'd11, REPORT = 4'd12, DISCARD = 4'd13;

  // ---------------------------------------------------------------- The bit buffer
  logic [95:0] bits_q;
  logic [6:0]  have_q;
  logic        ended_q;
  logic [5:0]  need;  // the bits that the present step takes
  logic [3:0]  state_q, state_d;
  logic        emits, tokens_full;

  wire        arrives  = in_valid && in_ready;
  wire        can_step = (have_q >= 7'd32 || ended_q) && !(emits && tokens_full);
  wire        cut      = {1'b0, need} > have_q;
  wire [5:0]  used     = can_step && !cut ? need : 6'd0;
  wire [6:0]  kept     = have_q - {1'b0, used};
  wire [31:0] bits     = bits_q[31:0];
  assign in_ready = !ended_q && have_q <= 7'd64;

  always_ff @(posedge clk) begin
    bits_q <= (bits_q >> used) | (arrives ? {64'd0, in_data} << kept : 96'd0);
    have_q <= kept + (arrives ? {1'b0, in_count, 3'd0} : 7'd0);
    if (arrives) ended_q <= in_last;
    if (rst || state_q == DISCARD) begin
      bits_q <= 96'd0;
      have_q <= 7'd0;
    end
    if (rst || (state_q == DISCARD && ended_q)) ended_q <= 1'b0;
  end

  // ---------------------------------------------------------------- Huffman codes
  logic        final_q, fixed_q, has_end_q;
  logic        first_code_q;  // the code being built is the code-length code
  logic [8:0]  index_q, literals_q, total_q;
  logic [4:0]  first_lengths_q;
  logic [7:0]  repeats_q;
  logic [3:0]  last_length_q;
  logic [3:0]  lengths [316];
  logic [15:0] left_q;        // of a stored block, or a match's length
  logic [15:0] reach_q;       // the greatest legal distance

  logic [14:0] code;
  for (genvar i = 0; i < 15; i++) begin : reverse
    assign code[i] = bits[14-i];
  end

  logic [8:0] main_symbol;
  logic [4:0] side_symbol;
  logic [3:0] main_bits, side_bits, new_length;
  logic       main_known, side_known, main_whole, side_whole, main_single, side_single;
  logic       stepped;

  wire       is_side  = first_code_q || index_q >= literals_q;
  wire [8:0] limit    = first_code_q ? 9'd19 : total_q;
  wire       at_end   = index_q + 9'd1 == limit;
  wire       records  = stepped && (state_q == FIRST_LENGTHS || state_q == LENGTHS);
  wire       prepares = stepped && state_q == PREPARE;
  wire       places   = stepped && state_q == PLACE;
  wire       clears   = state_q == SIZES || (places && at_end);
  wire [3:0] length   = state_q == PLACE ? lengths[index_q]
                      : state_q == PREPARE ? index_q[3:0] + 4'd1 : new_length;

  deflate_code #(.SYMBOLS(286), .BITS(9)) main_code (
    .clk, .clear(clears), .count(records && !is_side), .prepare(prepares),
    .place(places && !is_side), .length, .new_symbol(index_q), .whole(main_whole),
    .single(main_single), .code, .known(main_known), .code_bits(main_bits), .symbol(main_symbol)
  );

  // It holds the code-length code first, and then the distance code.
  deflate_code #(.SYMBOLS(30), .BITS(5)) side_code (
    .clk, .clear(clears), .count(records && is_side), .prepare(prepares),
    .place(places && is_side), .length,
    .new_symbol(first_code_q ? index_q[4:0] : index_q[4:0] - literals_q[4:0]), .whole(side_whole),
    .single(side_single), .code, .known(side_known), .code_bits(side_bits), .symbol(side_symbol)
  );

  wire codes_ok = first_code_q ? side_whole
                               : has_end_q && (main_whole || main_single) && (side_whole || side_single);

  wire [6:0] top7 = code[14:8];
  wire [7:0] top8 = code[14:7];
  wire [8:0] top9 = code[14:6];
  wire [3:0] fixed_bits   = top7 < 7'd24 ? 4'd7 : top8 < 8'd200 ? 4'd8 : 4'd9;
  wire [8:0] fixed_symbol = top7 < 7'd24  ? {2'b10, top7}
                          : top8 < 8'd192 ? {1'b0, top8 - 8'd48}
                          : top8 < 8'd200 ? {1'b0, top8} + 9'd88 : top9 - 9'd256;

  // Bits that are no code count as a symbol that is not allowed.
  wire [8:0] symbol      = fixed_q ? fixed_symbol : main_known ? main_symbol : 9'd287;
  wire [4:0] far_symbol  = fixed_q ? code[14:10] : side_known ? side_symbol : 5'd31;
  wire [3:0] symbol_bits = state_q == SYMBOL ? (fixed_q ? fixed_bits : main_bits)
                                             : (fixed_q ? 4'd5 : side_bits);
  wire [12:0] extra = 13'(bits >> symbol_bits);

  wire [4:0] rank         = symbol[4:0] - 5'd1;
  wire [2:0] length_extra = symbol > 9'd264 && symbol < 9'd285 ? rank[4:2] - 3'd1 : 3'd0;
  wire [7:0] length_base  = symbol == 9'd285 ? 8'd255
                          : rank < 5'd8 ? {3'd0, rank} : {6'd1, rank[1:0]} << length_extra;
  wire [8:0] match_length = 9'd3 + {1'b0, length_base | (extra[7:0] & ~(8'hff << length_extra))};

  wire [3:0]  far_extra = far_symbol < 5'd4 ? 4'd0 : far_symbol[4:1] - 4'd1;
  wire [14:0] far_base  = far_symbol < 5'd2 ? {10'd0, far_symbol} : {14'd1, far_symbol[0]} << far_extra;
  wire [14:0] back      = far_base | {2'd0, extra & ~(13'h1fff << far_extra)};

  wire [2:0] run_extra = side_symbol == 5'd16 ? 3'd2 : side_symbol == 5'd17 ? 3'd3
                       : side_symbol == 5'd18 ? 3'd7 : 3'd0;
  wire [7:0] run = repeats_q != 8'd0 ? repeats_q : side_symbol < 5'd16 ? 8'd1
                 : (side_symbol == 5'd18 ? 8'd11 : 8'd3) + (extra[7:0] & ~(8'hff << run_extra));
  wire bad_run = index_q + {1'b0, run} > total_q || (index_q == 9'd0 && side_symbol == 5'd16);

  localparam logic [94:0] ORDER = {5'd15, 5'd1, 5'd14, 5'd2, 5'd13, 5'd3, 5'd12, 5'd4, 5'd11, 5'd5,
                                   5'd10, 5'd6, 5'd9, 5'd7, 5'd8, 5'd0, 5'd18, 5'd17, 5'd16};
  wire [4:0] ordered  = 5'(ORDER >> (7'(index_q[4:0]) * 7'd5));
  wire       is_given = index_q[4:0] < first_lengths_q;
  assign new_length = first_code_q ? (is_given ? {1'b0, bits[2:0]} : 4'd0)
                    : repeats_q != 8'd0 || side_symbol == 5'd16 ? last_length_q
                    : side_symbol < 5'd16 ? side_symbol[3:0] : 4'd0;

  // ---------------------------------------------------------------- The parser
  wire [2:0] wanted_bytes = left_q < 16'd4 ? left_q[2:0] : 3'd4;
  wire [2:0] stored_bytes = have_q >= {1'b0, wanted_bytes, 3'd0} ? wanted_bytes : 3'd1;
  wire [2:0] padding      = have_q[2:0] - 3'd3;
  wire [1:0] block_type   = bits[2:1];
  wire       too_many     = bits[4:0] > 5'd29 || bits[9:5] > 5'd29;
  wire       sizes_differ = bits[15:0] != ~bits[31:16];
  wire [3:0] after_block  = final_q ? REPORT : HEADER;

  logic [2:0]  fault, status_q;
  logic [1:0]  kind;
  logic [8:0]  size;
  logic [31:0] value;

  always @* begin
    state_d = state_q;
    need    = 6'd0;
    fault   = 3'd0;
    emits   = 1'b0;
    kind    = BYTES;
    size    = 9'd1;
    value   = bits;
    case (state_q)
      START: begin  // a distance of 32,768 reads each byte from its own address
        {emits, kind, size, value} = {1'b1, PRELOAD, 9'(RECENT), 32'h7fff};
        state_d = HEADER;
      end
      HEADER: begin
        need    = block_type == 2'd0 ? 6'd3 + {3'd0, padding} : 6'd3;
        state_d = block_type == 2'd0 ? STORED_SIZE : block_type == 2'd1 ? SYMBOL : SIZES;
        if (block_type == 2'd3) fault = 3'd1;
      end
      STORED_SIZE: begin
        need    = 6'd32;
        state_d = STORED;
        if (sizes_differ) fault = 3'd1;
      end
      STORED: begin
        need  = {stored_bytes, 3'd0};
        size  = {6'd0, stored_bytes};
        emits = 1'b1;
        if (left_q == {13'd0, stored_bytes}) state_d = after_block;
      end
      SIZES: begin
        need    = 6'd14;
        state_d = FIRST_LENGTHS;
        if (too_many) fault = 3'd2;
      end
      FIRST_LENGTHS: begin
        if (is_given) need = 6'd3;
        if (at_end) state_d = PREPARE;
      end
      LENGTHS: begin
        if (repeats_q == 8'd0) need = {2'd0, side_bits} + {3'd0, run_extra};
        if (bad_run) fault = 3'd2;
        if (at_end) state_d = PREPARE;
      end
      PREPARE: if (index_q == 9'd14) state_d = PLACE;
      PLACE: begin
        if (!codes_ok) fault = 3'd2;
        if (at_end) state_d = first_code_q ? LENGTHS : SYMBOL;
      end
      SYMBOL: begin
        need  = {2'd0, symbol_bits} + {3'd0, length_extra};
        emits = symbol < 9'd256;
        value = {23'd0, symbol};
        if (symbol > 9'd285) fault = 3'd3;
        if (!emits) state_d = symbol == 9'd256 ? after_block : DISTANCE;
      end
      DISTANCE: begin
        need    = {2'd0, symbol_bits} + (far_symbol > 5'd29 ? 6'd0 : {2'd0, far_extra});
        state_d = SYMBOL;
        {emits, kind, size, value} = {1'b1, MATCH, 9'(left_q), 17'd0, back};
        fault = far_symbol > 5'd29 ? 3'd3 : {1'b0, back} >= reach_q ? 3'd4 : 3'd0;
      end
      REPORT: begin
        {emits, kind, size, value} = {1'b1, FINISH, 9'd0, 29'd0, status_q};
        state_d = DISCARD;
      end
      default: ;
    endcase
  end

  wire stops = cut || fault != 3'd0;
  assign stepped = can_step && !stops;

  always_ff @(posedge clk) begin
    if (can_step) state_q <= stops ? REPORT : state_d;
    if (can_step) status_q <= cut ? 3'd5 : fault;
    if (records) lengths[first_code_q ? {4'd0, ordered} : index_q] <= new_length;
    if (stepped) begin
      index_q <= state_d != state_q ? 9'd0 : index_q + 9'd1;
      if (emits && kind != PRELOAD && !reach_q[15]) reach_q <= reach_q + {7'd0, size};
      case (state_q)
        HEADER:      {fixed_q, final_q} <= bits[1:0];
        STORED_SIZE: left_q <= bits[15:0];
        STORED:      left_q <= left_q - {13'd0, stored_bytes};
        SYMBOL:      left_q <= {7'd0, match_length};
        SIZES: begin
          literals_q      <= 9'd257 + {4'd0, bits[4:0]};
          total_q         <= 9'd258 + {4'd0, bits[4:0]} + {4'd0, bits[9:5]};
          first_lengths_q <= 5'd4 + {1'b0, bits[13:10]};
          first_code_q    <= 1'b1;
          repeats_q       <= 8'd0;
        end
        LENGTHS: begin
          repeats_q     <= run - 8'd1;
          last_length_q <= new_length;
          if (index_q == 9'd256) has_end_q <= new_length != 4'd0;
        end
        PLACE: if (at_end) first_code_q <= 1'b0;
        default: ;
      endcase
    end
    if (state_q == IDLE && arrives) begin
      state_q <= START;
      reach_q <= in_dictionary;
    end
    if (rst || (state_q == DISCARD && ended_q)) state_q <= IDLE;
  end

  // ---------------------------------------------------------------- Tokens to pieces of 4 bytes or fewer
  logic [42:0] tokens [2];
  logic [1:0]  token_in_q, token_out_q;
  logic [8:0]  done_q;
  logic [14:0] position_q;
  logic [38:0] beats [4];
  logic [2:0]  beat_in_q, beat_out_q;

  wire [42:0] token       = tokens[token_out_q[0]];
  wire [1:0]  token_kind  = token[42:41];
  wire [8:0]  token_left  = token[40:32] - done_q;
  wire [14:0] token_back  = token[14:0];
  wire [14:0] from        = position_q + ~token_back;
  wire        from_ram    = token_kind[1] && token_back >= 15'(RECENT);
  wire [2:0]  most        = from_ram ? 3'd4 - {1'b0, from[1:0]} : 3'd4;
  wire        last_piece  = token_left <= {6'd0, most};
  wire [2:0]  piece_bytes = last_piece ? token_left[2:0] : most;
  wire [2:0]  beats_held  = beat_in_q - beat_out_q;
  // The pieces in flight can't stall, so there must be room for all three.
  wire        issues      = token_in_q != token_out_q && beats_held < 3'd2;

  assign tokens_full = token_in_q == (token_out_q ^ 2'b10);
  assign ram_re      = issues && from_ram;
  assign ram_raddr   = from[14:2];

  logic [1:0]  flying_q;
  logic [37:0] waiting_q, piece_q;

  always_ff @(posedge clk) begin
    if (stepped && emits) begin
      tokens[token_in_q[0]] <= {kind, size, value};
      token_in_q            <= token_in_q + 2'd1;
    end
    flying_q <= {flying_q[0], issues};
    piece_q  <= waiting_q;
    if (issues) begin
      waiting_q  <= {token_kind, from_ram, piece_bytes, from_ram ? {30'd0, from[1:0]} : token[31:0]};
      position_q <= token_kind == FINISH ? -15'(RECENT) : position_q + {12'd0, piece_bytes};
      done_q     <= last_piece ? 9'd0 : done_q + {6'd0, piece_bytes};
      if (last_piece) token_out_q <= token_out_q + 2'd1;
    end
    if (rst) begin
      {token_in_q, token_out_q, flying_q, done_q} <= 15'd0;
      position_q <= -15'(RECENT);
    end
  end

  // ---------------------------------------------------------------- Pieces to words
  logic [8*RECENT-1:0] recent_q;  // the newest byte is the highest
  logic [14:0]         written_q;

  wire [1:0]  piece_kind = piece_q[37:36];
  wire        piece_ram  = piece_q[35];
  wire [2:0]  piece_size = piece_q[34:32];
  wire [4:0]  near       = piece_q[4:0];
  wire [4:0]  near_start = 5'(RECENT - 1) - near;
  wire [31:0] near_bytes = 32'(recent_q >> {near_start, 3'd0});
  wire [31:0] repeated   = near == 5'd0 ? {4{near_bytes[7:0]}}
                         : near == 5'd1 ? {2{near_bytes[15:0]}}
                         : near == 5'd2 ? {near_bytes[7:0], near_bytes[23:0]} : near_bytes;
  wire [31:0] fresh = piece_ram ? ram_rdata >> {piece_q[1:0], 3'd0}
                    : piece_kind == MATCH ? repeated : piece_q[31:0];

  wire [1:0]  pending  = written_q[1:0];
  wire [31:0] word     = 32'({fresh, recent_q[8*RECENT-1 -: 24]} >> {~pending, 3'd0});
  wire        finishes = flying_q[1] && piece_kind == FINISH;
  wire        counts   = flying_q[1] && piece_kind != PRELOAD;
  wire        fills    = counts && {1'b0, pending} + piece_size >= 3'd4;

  assign out_valid = beats_held != 3'd0;
  assign {out_last, out_status, out_count, out_data} = beats[beat_out_q[1:0]];

  always_ff @(posedge clk) begin
    if (flying_q[1]) recent_q <= (8 * RECENT)'({fresh, recent_q} >> {piece_size, 3'd0});
    if (counts) written_q <= finishes ? 15'd0 : written_q + {12'd0, piece_size};
    ram_we <= fills;
    if (fills) {ram_waddr, ram_wdata} <= {written_q[14:2], word};
    if (fills || finishes) begin
      beats[beat_in_q[1:0]] <= {finishes, piece_q[2:0], finishes ? {1'b0, pending} : 3'd4, word};
      beat_in_q             <= beat_in_q + 3'd1;
    end
    if (out_valid && out_ready) beat_out_q <= beat_out_q + 3'd1;
    if (rst) {ram_we, written_q, beat_in_q, beat_out_q} <= 22'd0;
  end
endmodule

// A canonical Huffman code. To build it: clear, count each symbol's length, prepare the lengths from
// 1 to 15, and place each symbol. The old code can be decoded until `prepare`.
module deflate_code #(
  parameter int SYMBOLS = 30,
  parameter int BITS    = 5
) (
  input  logic            clk,
  input  logic            clear,
  input  logic            count,
  input  logic            prepare,
  input  logic            place,
  input  logic [3:0]      length,
  input  logic [BITS-1:0] new_symbol,
  output logic            whole,
  output logic            single,  // one code of length 1, or none at all
  input  logic [14:0]     code,
  output logic            known,
  output logic [3:0]      code_bits,
  output logic [BITS-1:0] symbol
);
  logic [BITS-1:0] sorted [SYMBOLS];
  logic [BITS-1:0] bases  [16];  // a code plus this is its place in `sorted`
  logic [BITS-1:0] tallies [16]; // first each length's number of symbols, then its next place
  logic [15:0]     counted_q;
  logic [BITS-1:0] symbols_q;
  logic [23:0]     space_q;      // of the 2^15 longest codes, those that are used

  wire [3:0]      spare = 4'd15 - length;
  wire [BITS-1:0] tally = counted_q[length] ? tallies[length] : '0;
  wire [23:0]     space = space_q + (24'(tally) << spare);

  assign whole  = space_q == 24'h8000;
  assign single = symbols_q == '0 || (symbols_q == BITS'(1) && space_q == 24'h4000);

  always_ff @(posedge clk) begin
    if (count || place) begin
      tallies[length]   <= tally + BITS'(1);
      counted_q[length] <= 1'b1;
    end
    if (place && length != 4'd0) sorted[tally] <= new_symbol;
    if (prepare) begin
      tallies[length] <= symbols_q;
      bases[length]   <= symbols_q - BITS'(space_q >> spare);
      symbols_q       <= symbols_q + tally;
      space_q         <= space;
    end
    if (clear) begin
      counted_q <= 16'd0;
      symbols_q <= '0;
      space_q   <= 24'd0;
    end
  end

  // A code has the first length whose limit it is below.
  wire [15:0] below;
  assign below[0] = 1'b0;
  for (genvar n = 1; n < 16; n++) begin : lengths
    logic [n:0] limit_q;
    always_ff @(posedge clk) if (prepare && length == 4'(n)) limit_q <= space[15 -: n+1];
    assign below[n] = {1'b0, code[14 -: n]} < limit_q;
  end

  wire [15:0] first = below & ~(below << 1);
  wire [3:0]  found = {|(first & 16'hff00), |(first & 16'hf0f0), |(first & 16'hcccc), |(first & 16'haaaa)};
  wire [3:0]  drop  = 4'd15 - found;
  wire [BITS-1:0] position = bases[found] + BITS'(code >> drop);

  assign known     = below[15];
  assign code_bits = known ? found : 4'd1;
  assign symbol    = sorted[position];
endmodule
