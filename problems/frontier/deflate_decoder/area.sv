// Keeps only the code lengths, in latches, and no sorted table: a code gives a length and a rank, and its symbol
// is found by counting the symbols of that length. Literals are counted later, in one group of 88 out of three.
// The last 11 bytes serve as forwarding path, word assembler and output queue at once. Clock gates replace enables.
// The price: the loop from one code to the next takes nearly the whole clock period.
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
  // In the states that use a code, bit 2 says that it is the code-length code, and bit 1 that it is not the main one.
  localparam logic [3:0]
    HEADER = 4'd0, SIZES = 4'd1, REPORT = 4'd2, DISCARD = 4'd3, LEN = 4'd4, NLEN = 4'd5, STORED = 4'd6,
    FIRST = 4'd7,  // reads the lengths of the code-length code
    SYMBOL = 4'd8, BUILD_MAIN = 4'd9, DISTANCE = 4'd10, BUILD_SIDE = 4'd11,
    RUN = 4'd12, RUN_BITS = 4'd13, LENGTH = 4'd14, BUILD_FIRST = 4'd15;

  logic [3:0] state_q, state_d;
  logic       clear_q;     // between streams
  logic       final_q;
  logic       fixed_q;     // also set in a stored block, as it keeps the dynamic decoder still
  logic       step;        // the parser acts in this cycle
  logic [1:0] backlog_q;   // complete words that the output has not taken
  logic       too_far_q;

  wire go = backlog_q == 2'd0;

  // ---------------------------------------------------------------- Two input words, and a pointer into the older
  logic [31:0] older_q, newer_q;
  logic [4:0]  at_q;
  logic [2:0]  count_q;
  logic        has_older_q, has_newer_q;
  logic [2:0]  ended_q;     // the last beat has reached the newer word, has reached the older, has left that
  logic [15:0] dictionary_q;
  logic [5:0]  at_d;
  logic        older_clk, newer_clk, count_clk, first_clk;

  wire        shifts = (step && at_d[5]) || !has_older_q;
  wire        loads  = shifts || !has_newer_q;
  wire [27:0] bits   = 28'({newer_q, older_q} >> at_q);
  // A step that read past the end is noticed in the next cycle, and its token is then dropped.
  wire        cut    = ended_q[1] && {ended_q[2], at_q} > {count_q, 3'd0};
  wire        halted = cut || too_far_q;

  assign in_ready = (loads || state_q == DISCARD) && !ended_q[0] && !clear_q;

  deflate_gate older_gate (.clk, .enable(shifts || clear_q), .gated(older_clk));
  deflate_gate newer_gate (.clk, .enable(loads || state_q == DISCARD || clear_q), .gated(newer_clk));
  deflate_gate count_gate (.clk, .enable(in_last && !ended_q[0]), .gated(count_clk));
  deflate_gate first_gate (.clk, .enable(!has_older_q && !has_newer_q), .gated(first_clk));

  always_ff @(posedge older_clk) begin
    older_q      <= newer_q;
    has_older_q  <= has_newer_q && !clear_q;
    ended_q[2:1] <= clear_q ? 2'd0 : ended_q[1:0];
  end

  always_ff @(posedge newer_clk) begin
    newer_q     <= in_data;
    has_newer_q <= (in_valid || ended_q[0]) && !clear_q;
    ended_q[0]  <= ((in_valid && in_last) || ended_q[0]) && !clear_q;
  end

  always_ff @(posedge count_clk) count_q <= in_count;

  always_ff @(posedge first_clk) dictionary_q <= in_dictionary;

  // ---------------------------------------------------------------- The tables
  // Each row of latches opens while the clock is high: its column's gated clock, ANDed with its row's select.
  // While lengths are read, `index_q` is their position, with the distance lengths from 288 on.
  // While a code is built, it is {15 - length, phase}.
  logic [8:0]    index_q;
  logic [3:0]    row_l;
  logic [15:0]   staged_q;    // the last four lengths
  logic [6:0]    tally_q;
  logic [7:0]    branches_q;  // the code tree's nodes so far at the depth being built
  logic          carry_q;     // its ninth bit, before it is halved
  logic [13:0]   sizes_q;     // HCLEN, HDIST and HLIT
  wire  [1279:0] lengths;
  wire  [5:0]    lengths_clk;
  wire  [1:0]    tallies_clk;
  logic          main_clk, side_clk;

  wire [2:0]  phase       = index_q[2:0];
  wire [3:0]  level       = ~index_q[6:3];
  wire [15:0] row         = 16'd1 << row_l;
  wire        filling     = state_q == LENGTH || state_q == RUN_BITS || state_q == RUN;
  wire        builds_main = state_q == BUILD_MAIN;
  wire        builds_side = state_q == BUILD_SIDE || state_q == BUILD_FIRST;
  wire        building    = builds_main || builds_side;
  wire        level_ends  = builds_side || phase == 3'd7;
  wire        in_header   = filling || building || state_q == FIRST || state_q == SIZES;
  logic       header_clk, sizes_clk;

  deflate_gate header_gate (.clk, .enable(step && in_header), .gated(header_clk));

  always_latch if (!clk) row_l <= index_q[6:3];

  deflate_gate sizes_gate (.clk(header_clk), .enable(state_q == SIZES), .gated(sizes_clk));
  always_ff @(posedge sizes_clk) sizes_q <= bits[13:0];

  for (genvar c = 0; c < 6; c++) begin : length_columns
    wire chosen = filling && index_q[1:0] == 2'd3 && {index_q[8:7], index_q[2]} == 3'(c);
    deflate_gate gate (.clk(header_clk), .enable(chosen), .gated(lengths_clk[c]));
  end

  for (genvar i = 0; i < 80; i++) begin : length_rows
    logic [15:0] row_q;
    wire         open = lengths_clk[i / 32 * 2 + i % 2] && row[i / 2 % 16];
    always_latch if (open) row_q <= staged_q;
    assign lengths[16*i +: 16] = row_q;
  end

  // For each length, the number of literals in each of the two highest groups.
  // Until those are known, the same latches hold the lengths of the code-length code.
  for (genvar g = 0; g < 2; g++) begin : tallies
    wire chosen = (builds_main || state_q == FIRST) && phase == 3'(g + 1);
    deflate_gate gate (.clk(header_clk), .enable(chosen), .gated(tallies_clk[g]));
    for (genvar n = 1; n < 16; n++) begin : of
      localparam int W = n < 6 ? n + 1 : 7;
      logic [W-1:0] row_q;
      wire          open = tallies_clk[g] && row[15-n];
      always_latch if (open) row_q <= tally_q[W-1:0];
    end
  end

  deflate_gate main_gate (.clk(header_clk), .enable(builds_main && level_ends), .gated(main_clk));
  deflate_gate side_gate (.clk(header_clk), .enable(builds_side), .gated(side_clk));

  // ---------------------------------------------------------------- A code's length and rank
  // Inverted, a code of n bits goes on if it is below the number of inner nodes at depth n.
  // Otherwise the difference is its rank among the symbols of that length, from the highest down.
  logic main_single_q, side_single_q;  // the code has one symbol or none

  wire is_distance = state_q == DISTANCE;
  wire uses_first  = state_q[2];
  wire uses_side   = state_q[1] && !fixed_q;

  wire [14:0] inverted;  // the first bit is the highest
  wire [15:0] goes_on;
  assign goes_on[0]  = 1'b1;
  assign goes_on[15] = 1'b0;
  for (genvar i = 0; i < 15; i++) begin : reverse
    assign inverted[14-i] = !(bits[i] || fixed_q);
  end

  for (genvar n = 1; n < 15; n++) begin : depths
    localparam int MAIN = n < 7 ? n + 1 : 8;
    localparam int SIDE = n < 3 ? n + 1 : 4;
    logic [MAIN-1:0] main_q;
    logic [SIDE-1:0] side_q;
    wire             main_open = main_clk && row[14-n];
    wire             side_open = side_clk && row[14-n];
    always_latch if (main_open) main_q <= branches_q[MAIN-1:0];
    always_latch if (side_open) side_q <= branches_q[SIDE-1:0];

    wire [7:0] inner = uses_side ? 8'(side_q) : 8'(main_q);
    wire [7:0] own   = goes_on[n-1] && !goes_on[n] ? inner : 8'd0;
    wire [7:0] found;
    assign goes_on[n] = 15'(inverted[14 -: n]) < 15'(inner);
    if (n == 1) assign found = own;
    else assign found = own | depths[n-1].found;
  end

  wire [15:0] ends = {goes_on[14:0], 1'b0} & ~goes_on;
  wire [3:0]  dynamic_bits = building ? level
                           : {goes_on[7], |(ends & 16'hf0f0), |(ends & 16'hcccc), |(ends & 16'haaaa)};

  wire [4:0] top        = {bits[0], bits[1], bits[2], bits[3], bits[4]};
  wire [3:0] fixed_bits = is_distance ? 4'd5 : top < 5'd6 ? 4'd7 : top < 5'd25 ? 4'd8 : 4'd9;
  wire [3:0] code_bits  = fixed_q ? fixed_bits : dynamic_bits;

  wire [21:0] around = 22'({bits, 9'h1ff} >> code_bits);
  wire [12:0] extra  = around[21:9];
  wire [8:0]  code;  // its last nine bits, with ones before its start
  for (genvar i = 0; i < 9; i++) begin : code_order
    assign code[i] = around[8-i];
  end

  wire       single = uses_side ? side_single_q : main_single_q;
  wire [8:0] rank   = (fixed_q ? 9'd0 : ~code ^ {8'd0, single}) - {1'b0, depths[14].found};

  // ---------------------------------------------------------------- Symbols other than literals
  // Where each symbol of the code-length code comes in the header
  localparam logic [94:0] PLACE = {5'd2, 5'd1, 5'd0, 5'd18, 5'd16, 5'd14, 5'd12, 5'd10, 5'd8, 5'd6,
                                   5'd4, 5'd5, 5'd7, 5'd9, 5'd11, 5'd13, 5'd15, 5'd17, 5'd3};
  // A length symbol is at the place symbol - 255, so that in both alphabets a pair has one number of extra bits.
  wire [123:0] main_lengths = {lengths[4*256 +: 120], 4'd0};
  wire [123:0] side_lengths = {4'd0, lengths[4*288 +: 120]};
  wire [31:0]  small_hits;
  assign small_hits[31] = 1'b0;
  for (genvar s = 0; s < 31; s++) begin : small_symbols
    wire [3:0] first_length;
    if (s < 19) begin : has_first
      localparam int P = PLACE[5*s +: 5];
      assign first_length = {1'b0, tallies[P%2].of[15-P/2].row_q[2:0]};
    end else assign first_length = 4'd0;
    wire [3:0] length = uses_first ? first_length : uses_side ? side_lengths[4*s +: 4] : main_lengths[4*s +: 4];
    assign small_hits[s] = length == dynamic_bits;
  end

  logic [5:0] small_count;
  logic [4:0] small_symbol;
  deflate_select #(.BITS(5)) small_select (
    .hits(small_hits), .rank(rank[4:0]), .count(small_count), .index(small_symbol), .rest()
  );

  wire [9:0] literal_rank = {1'b0, rank} - {5'd0, small_count[4:0]};
  wire       is_small     = literal_rank[9];

  wire       fixed_literal = top >= 5'd6 && top != 5'd24;
  wire [4:0] fixed_code    = {code[4:3] | {2{top == 5'd24 && !is_distance}}, code[2:0]};
  wire [4:0] fixed_symbol  = fixed_code + {4'd0, !is_distance};
  wire [7:0] fixed_value   = top < 5'd25 ? {code[7:4] - 4'd3, code[3:0]} : code[7:0];

  wire [4:0] symbol     = fixed_q ? fixed_symbol : small_symbol;
  wire       is_literal = !is_distance && (fixed_q ? fixed_literal : !is_small);
  wire       is_bad     = fixed_q ? !is_literal && fixed_code[4:1] == 4'hf : single && !is_small;

  // The extra bits of each pair of symbols
  localparam logic [63:0] LENGTH_EXTRA = 64'h0554_4332_2110_0000, FAR_EXTRA = 64'h0dcb_a987_6543_2100;

  wire [2:0] length_extra = LENGTH_EXTRA[{symbol[4:1], 2'd0} +: 3];
  wire [7:0] length_base  = symbol[4:1] == 4'hf ? 8'd255
                          : {5'd0, symbol[4:1] > 4'd2, !symbol[1], symbol[0]} << length_extra;
  wire [7:0] length_value = length_base | {3'd0, extra[4:0] & ~(5'h1f << length_extra)};

  wire [3:0]  far_extra = FAR_EXTRA[{symbol[4:1], 2'd0} +: 4];
  wire [14:0] far_base  = {13'd0, |symbol[4:1], symbol[0]} << far_extra;
  wire [14:0] back      = far_base | {2'd0, extra & ~(13'h1fff << far_extra)};

  // ---------------------------------------------------------------- The parser
  logic [15:0] left_q;         // bytes of a match or a stored block, a run's length, or a literal of the fixed code
  logic [2:0]  size;           // of the piece that is issued
  logic        last_piece;
  logic        waiting_q;      // a literal is in `value_q`
  logic        token_q, match_q;
  logic        was_distance_q; // the last step read a distance
  logic [3:0]  last_length_q;
  logic [1:0]  run_kind_q;     // the run's symbol - 16
  logic [1:0]  fault_q, fault;
  logic [5:0]  need;
  logic        allowed;

  wire has_token  = token_q && !too_far_q && !(cut && was_distance_q);
  wire token_room = !token_q || !match_q || last_piece;

  wire       is_given    = {index_q[6:3], index_q[1]} < {1'b0, sizes_q[13:10]} + 5'd4;
  wire [4:0] last_given  = index_q[5] ? sizes_q[9:5] : sizes_q[4:0];
  wire       is_padding  = index_q[8] && index_q[4:0] > last_given;
  wire       filled      = index_q[8] && index_q[5:0] == 6'h3f;
  wire       run_ends    = run_kind_q[1] ? left_q[7] && left_q[2:0] == 3'd0 : left_q[2:0] == 3'd0;
  wire       keeps       = state_q != LENGTH || small_symbol[4] && small_symbol[1:0] == 2'd0;
  wire [3:0] new_length  = keeps ? last_length_q : small_symbol[4] ? 4'd0 : small_symbol[3:0];

  // A code is built from its longest length up. Each depth must have an even number of nodes, and depth 1 two.
  wire [8:0] nodes     = {carry_q, branches_q} + {2'd0, level_ends ? {2'd0, small_count[4:0]} : tally_q};
  wire       built     = level_ends && level == 4'd1;
  wire       is_single = nodes[8:1] == 8'd0 && !branches_q[0] && state_q != BUILD_FIRST;
  wire       bad_code  = built ? nodes != 9'd2 && !is_single : level_ends && nodes[0];

  wire [3:0] after_block = final_q ? REPORT : HEADER;

  always @* begin
    state_d = state_q;
    need    = 6'd0;
    fault   = 2'd0;
    allowed = 1'b1;
    case (state_q)
      HEADER: begin
        need    = bits[2:1] == 2'd0 ? 6'd10 : 6'd3;  // the pointer is then rounded down to a byte
        state_d = bits[1] ? SYMBOL : bits[2] ? SIZES : LEN;
        if (bits[2:1] == 2'd3) fault = 2'd1;
      end
      LEN: begin
        allowed = !token_q;
        need    = 6'd16;
        state_d = NLEN;
      end
      NLEN: begin
        need    = 6'd16;
        state_d = STORED;
        if (bits[15:0] != ~left_q) fault = 2'd1;
      end
      STORED: begin
        need = {size, 3'd0};
        if (last_piece) state_d = after_block;
      end
      SIZES: begin
        allowed = !token_q;
        need    = 6'd14;
        state_d = FIRST;
        if (&bits[4:1] || &bits[9:6]) fault = 2'd2;
      end
      FIRST: begin
        if (is_given && phase[1:0] != 2'd0) need = 6'd3;
        if (index_q[6] && index_q[3] && index_q[0]) state_d = BUILD_FIRST;
      end
      LENGTH: begin
        if (!is_padding && small_symbol[4]) state_d = RUN_BITS;
        if (!is_padding && keeps && index_q == 9'd0) fault = 2'd2;
        if (filled) state_d = BUILD_MAIN;
      end
      RUN_BITS, RUN: begin
        if (!is_padding && state_q == RUN_BITS) need = run_kind_q[1] ? 6'd7 : run_kind_q[0] ? 6'd3 : 6'd2;
        if (!is_padding) state_d = state_q == RUN && run_ends ? LENGTH : RUN;
        if (filled) fault = 2'd2;
      end
      BUILD_FIRST, BUILD_MAIN, BUILD_SIDE: begin
        if (built) state_d = builds_main ? BUILD_SIDE : uses_first ? LENGTH : SYMBOL;
        if (bad_code || (builds_main && lengths[4*256 +: 4] == 4'd0)) fault = 2'd2;
      end
      SYMBOL: begin
        allowed = !waiting_q || token_room;
        if (!is_literal) state_d = symbol[4:1] == 4'd0 ? after_block : DISTANCE;
        if (is_bad) fault = 2'd3;
      end
      DISTANCE: begin
        allowed = token_room;
        state_d = SYMBOL;
        if (is_bad) fault = 2'd3;
      end
      default: allowed = 1'b0;
    endcase
  end

  assign step = allowed && go && has_older_q && has_newer_q && !halted && !clear_q;

  wire       is_symbol  = state_q == SYMBOL;
  wire       reads_code = is_symbol || is_distance || (state_q == LENGTH && !is_padding);
  wire [5:0] past_code  = {1'b0, at_q} + (reads_code ? {2'd0, code_bits} : need);
  wire       no_extra   = single && !fixed_q && is_distance && !is_small;
  wire [3:0] extra_bits = is_distance && !no_extra ? far_extra : is_symbol && !is_literal ? {1'b0, length_extra} : 4'd0;
  assign at_d = past_code + {2'd0, extra_bits};

  logic parser_clk, block_clk;
  deflate_gate parser_gate (.clk, .enable(step || clear_q), .gated(parser_clk));
  deflate_gate block_gate (.clk(parser_clk), .enable(state_q == HEADER), .gated(block_clk));

  always_ff @(posedge parser_clk) begin
    at_q           <= clear_q ? 5'd0 : {at_d[4:3], state_q == HEADER && bits[2:1] == 2'd0 ? 3'd0 : at_d[2:0]};
    fault_q        <= fault;
    was_distance_q <= is_distance;
  end

  always_ff @(posedge block_clk) {fixed_q, final_q} <= {!bits[2], bits[0]};

  always_ff @(posedge clk) begin
    clear_q <= rst || (state_q == DISCARD && ended_q[0] && !clear_q);
    if (clear_q) state_q <= HEADER;
    else if (state_q == DISCARD || (out_last && out_ready)) state_q <= DISCARD;
    else if (halted || (step && fault != 2'd0)) state_q <= REPORT;
    else if (step) state_q <= state_d;
  end

  logic [7:0] group_count;
  logic       fill_clk, build_clk;

  wire restarts = state_q == SIZES || (state_q == FIRST && state_d != FIRST) || (building && built) || filled;
  wire skips    = builds_side || (state_q == FIRST && phase[1]);

  deflate_gate fill_gate (.clk(header_clk), .enable(filling), .gated(fill_clk));
  deflate_gate build_gate (.clk(header_clk), .enable(!filling || filled), .gated(build_clk));

  always_ff @(posedge header_clk) index_q <= restarts ? 9'd0 : (index_q | {6'd0, {3{skips}}}) + 9'd1;

  always_ff @(posedge fill_clk) begin
    staged_q <= {is_padding ? 4'd0 : new_length, staged_q[15:4]};
    if (!is_padding) last_length_q <= new_length;
    if (state_q == LENGTH) run_kind_q <= small_symbol[1:0];
  end

  // In phases 0 to 2 a group is chosen. One phase later it is counted, and one more later that is added.
  always_ff @(posedge build_clk) begin
    if (state_q == FIRST) tally_q <= {4'd0, is_given ? bits[2:0] : 3'd0};
    else tally_q <= builds_main && !phase[2] && phase[1:0] != 2'd0 ? group_count[6:0] : 7'd0;
    {carry_q, branches_q} <= restarts ? 9'd0 : level_ends ? nodes >> 1 : nodes;
  end

  always_ff @(posedge main_clk) main_single_q <= !nodes[1];
  always_ff @(posedge side_clk) side_single_q <= !nodes[1];

  // ---------------------------------------------------------------- Literals of a dynamic code
  logic [7:0] value_q;  // a literal or its rank, or a match's length - 3
  logic [3:0] value_bits_q, literal_bits_q;
  logic [2:0] group_q;  // one-hot, from the highest group down
  logic [6:0] group_rank_q;
  logic       value_clk, literal_clk;

  deflate_gate value_gate (.clk(parser_clk), .enable(is_symbol), .gated(value_clk));

  always_ff @(posedge value_clk) begin
    value_q      <= !is_literal ? length_value : fixed_q ? fixed_value : literal_rank[7:0];
    value_bits_q <= fixed_q ? 4'd0 : dynamic_bits;
  end

  for (genvar g = 0; g < 2; g++) begin : groups
    for (genvar n = 1; n < 16; n++) begin : of
      wire [6:0] own = value_bits_q == 4'(n) ? 7'(tallies[g].of[n].row_q) : 7'd0;
      wire [6:0] found;
      if (n == 1) assign found = own;
      else assign found = own | of[n-1].found;
    end
  end

  // What remains of the rank after each group. The top bit says that the literal is in that group.
  wire [7:0] whole_rank = fixed_q ? 8'd0 : value_q;
  wire [8:0] after_top  = {1'b0, whole_rank} - {2'd0, groups[0].of[15].found};
  wire [8:0] after_mid  = {1'b0, after_top[7:0]} - {2'd0, groups[1].of[15].found};

  wire takes_literal = waiting_q && !halted && go && token_room;
  wire takes_match   = step && is_distance;

  deflate_gate literal_gate (
    .clk, .enable((takes_literal && !fixed_q) || (step && builds_main && !phase[2])), .gated(literal_clk)
  );

  always_ff @(posedge literal_clk) begin
    literal_bits_q <= builds_main ? level : value_bits_q;
    group_q        <= builds_main ? 3'b001 << phase[1:0] : after_top[8] ? 3'b001 : after_mid[8] ? 3'b010 : 3'b100;
    group_rank_q   <= after_top[8] ? whole_rank[6:0] : after_mid[8] ? after_top[6:0] : after_mid[6:0];
  end

  // The groups start at the literals 176, 88 and 0.
  wire [351:0] group_lengths = (group_q[0] ? {32'd0, lengths[704 +: 320]} : 352'd0)
                             | (group_q[1] ? lengths[352 +: 352] : 352'd0)
                             | (group_q[2] ? lengths[0 +: 352] : 352'd0);
  wire [127:0] group_hits;
  logic [3:0]  octet;
  logic [2:0]  octet_rank;
  assign group_hits[127:88] = 40'd0;
  for (genvar s = 0; s < 88; s++) begin : group_symbols
    assign group_hits[s] = group_lengths[4*s +: 4] == literal_bits_q;
  end

  for (genvar i = 0; i < 11; i++) begin : octets
    wire [7:1] own = octet == 4'(i) ? group_hits[8*i+1 +: 7] : 7'd0;
    wire [7:1] found;
    if (i == 0) assign found = own;
    else assign found = own | octets[i-1].found;
  end

  // This narrows the literal down to eight. The next stage finds it among those.
  deflate_select #(.BITS(7), .LOWEST(3)) group_select (
    .hits(group_hits), .rank(group_rank_q), .count(group_count), .index(octet), .rest(octet_rank)
  );

  wire [4:0] literal_top = {1'b0, octet} + (group_q[0] ? 5'd22 : group_q[1] ? 5'd11 : 5'd0);

  // ---------------------------------------------------------------- Tokens to pieces, each from one source word
  logic [14:0] back_q;      // the distance - 1
  logic [14:0] position_q;
  logic        wrapped_q;
  logic [12:0] again_l;     // the last read, which is repeated while the output stalls
  logic        back_clk, left_clk, position_clk, sent_clk, piece_clk;

  wire        is_stored = state_q == STORED;
  wire [15:0] from      = {1'b0, position_q} + {1'b0, ~back_q};
  wire        is_before = !from[15] && !wrapped_q;  // the source is in the dictionary
  wire [15:0] slack     = {1'b0, from[14:0]} + {1'b0, dictionary_q[14:0]};
  wire        too_far   = match_q && is_before && !dictionary_q[15] && !slack[15];

  // The source's age in words. At 3 or more, it is in the RAM in time.
  wire [2:0] words_back = position_q[4:2] - from[4:2];
  wire [1:0] age        = is_before || back_q[14:4] != 11'd0 || words_back[2] ? 2'd3 : words_back[1:0];

  // The last input word is copied a byte at a time, in case it is cut short.
  wire [1:0] offset   = is_stored ? at_q[4:3] : from[1:0];
  wire       one_byte = is_stored ? ended_q[1] : !(token_q && match_q);
  wire [2:0] most     = one_byte ? 3'd1 : 3'd4 - {1'b0, offset};
  assign last_piece = left_q[15:3] == 13'd0 && left_q[2:0] <= most;
  assign size       = last_piece && (is_stored || !one_byte) ? left_q[2:0] : most;

  wire issues = has_token && go;
  wire stores = step && is_stored && !(ended_q[1] && {ended_q[2], at_q[4:3]} == count_q);
  wire sets   = step && (state_q == LEN || state_q == RUN_BITS);
  wire counts = (issues && match_q) || (step && (is_stored || (state_q == RUN && !is_padding)));

  wire [15:0] left_mask = state_q == LEN ? 16'hffff : {9'd0, {4{run_kind_q[1]}}, |run_kind_q, 2'b11};

  deflate_gate back_gate (.clk(parser_clk), .enable(is_distance), .gated(back_clk));
  deflate_gate left_gate (.clk, .enable(takes_literal || takes_match || sets || counts), .gated(left_clk));
  deflate_gate position_gate (.clk, .enable(issues || stores || clear_q), .gated(position_clk));

  always_ff @(posedge back_clk) back_q <= back;

  always_ff @(posedge left_clk) begin
    if (takes_literal || takes_match) left_q <= {7'd0, {1'b0, value_q} + {7'd0, {2{!waiting_q}}}};
    else if (sets) left_q <= bits[15:0] & left_mask;
    else left_q <= left_q - {13'd0, size};
    if (takes_literal || takes_match) match_q <= !waiting_q;
  end

  wire [15:0] position_d = {1'b0, position_q} + {13'd0, size};

  always_ff @(posedge position_clk) begin
    position_q <= clear_q ? 15'd0 : position_d[14:0];
    wrapped_q  <= (wrapped_q || position_d[15]) && !clear_q;
    too_far_q  <= token_q && too_far && !clear_q;
  end

  wire again_closed = clk || !(go && token_q && match_q);
  always_latch if (!again_closed) again_l <= from[14:2];

  // A piece is a literal, or {1, size, age, offset}. It is `sent` while the RAM is read, and then it is written.
  logic [8:0] sent_q, piece_q;
  logic [7:1] octet_hits_q;  // for a dynamic literal, whose low bits are still a rank among these
  logic [2:0] in_octet;
  logic       has_sent_q, has_piece_q, is_rank_q;

  assign ram_re    = go ? token_q && match_q && age == 2'd3 : has_sent_q && sent_q[8];
  assign ram_raddr = go ? from[14:2] : again_l;

  deflate_gate sent_gate (.clk, .enable(issues), .gated(sent_clk));
  deflate_gate piece_gate (.clk, .enable(has_sent_q && go), .gated(piece_clk));

  always_ff @(posedge sent_clk) begin
    if (match_q) sent_q <= {2'b10, size, age, from[1:0]};
    else sent_q <= {1'b0, fixed_q ? left_q[7:0] : {literal_top, octet_rank}};
    is_rank_q    <= !match_q && !fixed_q;
    octet_hits_q <= octets[10].found;
  end

  deflate_select #(.BITS(3)) octet_select (
    .hits({octet_hits_q, 1'b0}), .rank(sent_q[2:0]), .count(), .index(in_octet), .rest()
  );

  always_ff @(posedge piece_clk) piece_q <= {sent_q[8:3], is_rank_q ? in_octet : sent_q[2:0]};

  always_ff @(posedge clk) begin
    if (step && is_symbol) waiting_q <= is_literal && !is_bad;
    else if (takes_literal || halted) waiting_q <= 1'b0;
    token_q <= takes_literal || (takes_match && !is_bad) || (has_token && !(go && token_room));
    if (go) has_sent_q <= issues && !too_far;
    has_piece_q <= has_sent_q && go;
    if (clear_q) {waiting_q, token_q, has_sent_q, has_piece_q} <= 4'd0;
  end

  // ---------------------------------------------------------------- Pieces to words
  // Each byte lane keeps its last three bytes. A word that the output does not take at once waits among them.
  logic [1:0] fill_q, taken_q;
  wire [31:0] source;

  wire       is_copy      = has_piece_q && piece_q[8];
  wire       is_byte      = has_piece_q && !piece_q[8];
  wire [2:0] piece_size   = is_copy ? piece_q[6:4] : stores ? size : {2'd0, is_byte};
  wire [1:0] piece_offset = is_copy ? piece_q[1:0] : is_byte ? 2'd0 : at_q[4:3];
  wire [1:0] piece_age    = piece_q[3:2];
  wire [2:0] fill_d       = {1'b0, fill_q} + piece_size;
  wire [1:0] period       = is_copy && piece_age == 2'd0 ? fill_q - piece_q[1:0] : 2'd0;  // if the copy overlaps

  for (genvar j = 0; j < 4; j++) begin : lanes
    logic [7:0] new_q, mid_q, old_q;
    logic       lane_clk;

    wire       ahead = 2'(j) < fill_q;  // this lane already has a byte of the word being filled
    wire [1:0] depth = piece_age + {1'b0, ahead};
    wire       near  = is_copy && piece_age != 2'd3;
    assign source[8*j +: 8] = (near && depth == 2'd1 ? new_q : 8'd0)
                            | (near && depth == 2'd2 ? mid_q : 8'd0)
                            | (near && depth == 2'd3 && j < 3 ? old_q : 8'd0)
                            | (is_copy && !near ? ram_rdata[8*j +: 8] : 8'd0)
                            | (is_stored ? older_q[8*j +: 8] : 8'd0)
                            | (is_byte && j == 0 ? piece_q[7:0] : 8'd0);

    wire [1:0] place  = 2'(j) - fill_q;
    wire [1:0] within_period = period == 2'd1 || period == place ? 2'd0 : period == 2'd2 ? {1'b0, place[0]} : place;
    wire [1:0] origin = piece_offset + within_period;
    wire [7:0] fresh  = source[8*origin +: 8];

    deflate_gate gate (.clk, .enable({1'b0, place} < piece_size), .gated(lane_clk));
    always_ff @(posedge lane_clk) {old_q, mid_q, new_q} <= {mid_q, new_q, fresh};

    wire [1:0] shown = backlog_q + {1'b0, ahead};
    assign out_data[8*j +: 8] = (shown == 2'd0 ? fresh : 8'd0)
                              | (shown == 2'd1 ? new_q : 8'd0)
                              | (shown == 2'd2 ? mid_q : 8'd0)
                              | (shown == 2'd3 && j < 3 ? old_q : 8'd0);
  end

  wire has_word = fill_d[2] || !go;
  wire leaves   = has_word && out_ready;

  assign out_last   = state_q == REPORT && go && !waiting_q && !token_q && !has_sent_q && !has_piece_q;
  assign out_valid  = has_word || out_last;
  assign out_count  = out_last ? {1'b0, fill_q} : 3'd4;
  assign out_status = halted ? {2'b10, !too_far_q} : {1'b0, fault_q};

  // The output is at most three words behind `position_q`, so it needs only the low bits of an address.
  assign ram_we    = has_word;
  assign ram_waddr = {position_q[14:4] - {10'd0, taken_q > position_q[3:2]}, taken_q};
  assign ram_wdata = out_data;

  logic word_clk;
  deflate_gate word_gate (.clk, .enable(has_piece_q || is_stored || !go || clear_q), .gated(word_clk));

  always_ff @(posedge word_clk) begin
    fill_q    <= fill_d[1:0];
    taken_q   <= taken_q + {1'b0, leaves};
    backlog_q <= backlog_q + {1'b0, fill_d[2]} - {1'b0, leaves};
    if (clear_q) {fill_q, taken_q, backlog_q} <= 6'd0;
  end
endmodule

// Counts the set bits of `hits`, and finds the one that has `rank` others above it.
// It leaves out the index's LOWEST bits, and `rest` is the rank within the range that the others give.
module deflate_select #(
  parameter int BITS   = 5,
  parameter int LOWEST = 0,
  parameter int REST   = LOWEST > 0 ? LOWEST : 1
) (
  input  logic [2**BITS-1:0]   hits,
  input  logic [BITS-1:0]      rank,
  output logic [BITS:0]        count,
  output logic [BITS-1:LOWEST] index,
  output logic [REST-1:0]      rest
);
  for (genvar k = 0; k <= BITS; k++) begin : sums
    for (genvar i = 0; i < 2 ** (BITS - k); i++) begin : of
      wire [k:0] sum;
      if (k == 0) begin : leaf
        assign sum = hits[i];
      end else begin : pair
        // The top bit is set only if both halves are full.
        wire [k-1:0] low  = sums[k-1].of[2*i].sum;
        wire [k-1:0] high = sums[k-1].of[2*i+1].sum;
        assign sum = {low[k-1] && high[k-1], k'(low + high)};
      end
    end
  end
  assign count = sums[BITS].of[0].sum;

  // Each step halves the range: it takes the upper half if that has more hits than the rank.
  for (genvar k = BITS - 1; k >= LOWEST; k--) begin : steps
    localparam int RANGES = 2 ** (BITS - 1 - k);
    wire [k:0]        remaining;
    wire [BITS-1-k:0] path;
    wire [BITS-1:0]   range;
    for (genvar i = 0; i < RANGES; i++) begin : gather
      wire [k:0] own = range == BITS'(i) ? sums[k].of[2*i+1].sum : '0;
      wire [k:0] found;
      if (i == 0) assign found = own;
      else assign found = own | gather[i-1].found;
    end
    wire [k+1:0] below = {1'b0, remaining} - {1'b0, gather[RANGES-1].found};
    wire [k:0]   next  = below[k+1] ? remaining : below[k:0];
    if (k == BITS - 1) begin : root
      assign remaining = rank;
      assign range     = '0;
      assign path      = below[k+1];
    end else begin : inner
      assign remaining = steps[k+1].next[k:0];
      assign range     = BITS'(steps[k+1].path);
      assign path      = {steps[k+1].path, below[k+1]};
    end
  end
  assign index = steps[LOWEST].path;
  assign rest  = steps[LOWEST].next[REST-1:0];
endmodule

module deflate_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;
  always_latch if (!clk) enable_l <= enable;
  assign gated = clk & enable_l;
endmodule
