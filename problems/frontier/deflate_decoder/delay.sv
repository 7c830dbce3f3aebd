// The only long loop is from one code to the next, and all of it is one-hot: the next 16 bits are matched against
// the code of every length and distance symbol at once, and the hit selects the 16 bits that follow.
// Values, faults and addresses are worked out in a pipeline behind that loop, which one clock gate stalls.
// The price is area: each symbol is a word of a content-addressed memory, in flops.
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
  // The bits of the one-hot state. The first three fill the input words.
  localparam int START = 0, PRIMED = 2, HEADER = 3, LEN = 4, NLEN = 5, STORED = 6, SIZES = 7, FIRST = 8, SORT = 9,
    BUILD_FIRST = 10, LENGTH = 11, RUN_BITS = 12, RUN = 13, BUILD = 14, SYMBOL = 15, FIXED_SYMBOL = 16,
    EXTRA = 17, DISTANCE = 18, FIXED_DISTANCE = 19, DONE = 20;
  localparam int TOKENS = 8;

  logic clear_q;   // between streams
  logic halted_q;  // the stream's last token is in the queue
  logic room_q;    // the queue can take a token
  logic ended_q;   // the last beat has been taken

  // ---------------------------------------------------------------- Four input words, and a pointer into them
  logic [127:0] words_q;
  logic [16:0]  missing_q;      // for each byte of those, and the one before: it is past the end of the input
  logic [7:0]   byte_q, bit_q;  // one-hot
  logic [15:0]  head_q;         // the bits at the pointer
  logic [32:0]  need;           // one-hot: the number of bits that this step takes
  logic         parser_clk, words_clk;

  wire shifts  = |byte_q[7:4];
  wire can_run = room_q && !halted_q;
  wire fed     = in_valid || ended_q;
  wire step    = can_run && (fed || !shifts);

  assign in_ready = (halted_q || (room_q && shifts)) && !ended_q && !clear_q;

  deflate_gate parser_gate (.clk, .enable(step || clear_q), .gated(parser_clk));
  deflate_gate words_gate (.clk, .enable((can_run && fed && shifts) || clear_q), .gated(words_clk));

  always_ff @(posedge words_clk) begin
    words_q   <= {in_data, words_q[127:32]};
    missing_q <= clear_q ? 17'd0 : {ended_q ? 4'hf : 4'hf << in_count, missing_q[16:4]};
  end

  for (genvar i = 0; i < 8; i++) begin : by_byte
    wire [54:0] own = byte_q[i] ? words_q[8*i +: 55] : 55'd0;
  end
  wire [54:0] bytes = ((by_byte[0].own | by_byte[1].own) | (by_byte[2].own | by_byte[3].own))
                    | ((by_byte[4].own | by_byte[5].own) | (by_byte[6].own | by_byte[7].own));

  for (genvar i = 0; i < 8; i++) begin : by_bit
    wire [47:0] own = bit_q[i] ? bytes[i +: 48] : 48'd0;
  end
  wire [47:0] window = ((by_bit[0].own | by_bit[1].own) | (by_bit[2].own | by_bit[3].own))
                     | ((by_bit[4].own | by_bit[5].own) | (by_bit[6].own | by_bit[7].own));

  // The head and the pointer after each possible step are ready before `need`, which only selects among them.
  wire [3:0]  byte_in_word = byte_q[7:4] | byte_q[3:0];
  wire [7:0]  need_in_byte = need[7:0] | need[15:8] | need[23:16] | need[31:24] | {7'd0, need[32]};
  wire [15:0] head_d;
  wire [7:0]  byte_d, bit_d;
  wire [7:0]  carries;  // for each number of bits: it takes the pointer into the next byte

  for (genvar i = 0; i < 16; i++) begin : next_head
    assign head_d[i] = |(need & window[i +: 33]);
  end

  for (genvar i = 0; i < 8; i++) begin : next_pointer
    wire [7:0]  bit_from;
    wire [39:0] byte_from;
    assign carries[i] = |(bit_q >> 8 - i);
    for (genvar k = 0; k < 8; k++) begin : bit_steps
      assign bit_from[k] = bit_q[(i+8-k)%8];
    end
    for (genvar k = 0; k < 5; k++) begin : byte_steps
      wire [1:0] starts = 2'({10'd0, byte_in_word, 6'd0} >> 5 + i - k);
      assign byte_from[8*k +: 8] = (starts[0] ? carries : 8'd0) | (starts[1] ? ~carries : 8'd0);
    end
    assign bit_d[i]  = |(need_in_byte & bit_from);
    assign byte_d[i] = |(need & byte_from[32:0]);
  end

  always_ff @(posedge parser_clk) begin
    head_q <= head_d;
    byte_q <= clear_q ? 8'h10 : byte_d;
    bit_q  <= clear_q ? 8'h01 : bit_d;
  end

  // ---------------------------------------------------------------- The three codes
  logic [DONE:0] state_q, state_d;
  logic [8:0]    index_q;       // of a code length, with the distance lengths from 288 on; or a build's cycle
  logic          padding_q;     // the header does not give this length
  logic          reads_length_q;
  logic [3:0]    put_length_q;
  logic [2:0]    put_q;         // which code takes that length
  logic [1:0]    build_q;
  logic [18:0]   first_hits;
  logic [29:0]   main_hits, side_hits;
  logic [28:0]   first_need, side_need;
  logic [119:0]  inner, side_lengths;
  logic [3071:0] literals;
  logic          first_whole, main_whole, side_whole, main_single, side_single, has_end;

  deflate_code #(.SYMBOLS(19), .DEPTH(7), .BITS(5)) first_code (
    .clk, .step, .clear(state_q[SIZES]), .put(put_q[0]), .length(put_length_q), .build(build_q[0]),
    .whole(first_whole), .single(), .has_first(), .inner(), .literals(), .lengths(),
    .enable(reads_length_q), .head(head_q[6:0]), .hits(first_hits), .need(first_need)
  );

  deflate_code #(.SYMBOLS(30), .LITERALS(256), .BITS(9)) main_code (
    .clk, .step, .clear(state_q[SIZES]), .put(put_q[1]), .length(put_length_q), .build(build_q[1]),
    .whole(main_whole), .single(main_single), .has_first(has_end), .inner, .literals, .lengths(),
    .enable(state_q[SYMBOL]), .head(head_q[14:0]), .hits(main_hits), .need()
  );

  deflate_code #(.SYMBOLS(30), .BITS(5), .DISTANCES(1)) side_code (
    .clk, .step, .clear(state_q[SIZES]), .put(put_q[2]), .length(put_length_q), .build(build_q[1]),
    .whole(side_whole), .single(side_single), .has_first(), .inner(), .literals(), .lengths(side_lengths),
    .enable(state_q[DISTANCE]), .head(head_q[14:0]), .hits(side_hits), .need(side_need)
  );

  // Inverted, a literal/length code of n bits goes on if it is below the number of inner nodes at depth n.
  wire [14:0] code;  // the first bit is the highest
  wire [15:0] goes_on;
  assign goes_on[0]  = 1'b1;
  assign goes_on[15] = 1'b0;
  for (genvar i = 0; i < 15; i++) begin : reverse
    assign code[14-i] = head_q[i];
  end
  for (genvar n = 1; n < 15; n++) begin : depths
    localparam int W = n < 7 ? n + 1 : 8;
    wire [n-1:0] inverted = ~code[14 -: n];
    assign goes_on[n] = 15'(inverted) < 15'(inner[8*n +: W]);
  end
  wire [15:0] main_need = state_q[SYMBOL] ? {goes_on[14:0], 1'b0} & ~goes_on : 16'd0;

  // The fixed codes, as one-hot symbols
  wire [31:0] top5       = 32'd1 << code[14:10];
  wire [23:0] fixed_low  = 24'(128'd1 << code[14:8]);
  wire [7:0]  fixed_high = top5[24] ? 8'd1 << code[9:7] : 8'd0;
  wire [31:0] symbols    = (state_q[FIXED_SYMBOL] ? {fixed_high, fixed_low} : 32'd0) | {2'd0, main_hits};
  wire [9:0]  fixed_need = state_q[FIXED_SYMBOL] ? {|top5[31:25], |top5[24:6], |top5[5:0], 7'd0} : 10'd0;
  wire [18:0] far_need;
  assign far_need[5:0] = {state_q[FIXED_DISTANCE] && |{top5[31:30], top5[3:0]}, 5'd0};
  for (genvar e = 1; e < 14; e++) begin : fixed_distances
    assign far_need[5+e] = state_q[FIXED_DISTANCE] && code[14:11] == 4'(e + 1);
  end

  // ---------------------------------------------------------------- The parser
  logic [32:0] plan_q, plan_d;  // `need`, where it is known a step ahead
  logic        final_q, fixed_q;
  logic [13:0] sizes_q;
  logic [15:0] left_q;          // bytes of a stored block, after the present step
  logic        last_bytes_q;
  logic [7:0]  run_q;
  logic [1:0]  run_kind_q;
  logic [3:0]  last_length_q;
  logic [56:0] first_lengths_q;
  logic [18:0] given_q;         // for each length of the code-length code that is still to come: it is given
  logic        last_index_q, bad_header_q;

  wire        is_stored = head_q[2:1] == 2'd0;
  wire [10:0] to_byte   = {bit_q[6], bit_q[7], bit_q[0], bit_q[1], bit_q[2], bit_q[3], bit_q[4], bit_q[5], 3'd0};
  wire [10:0] header_need = !state_q[HEADER] ? 11'd0 : is_stored ? to_byte : 11'b1000;

  assign need = (plan_q | 33'(header_need) | 33'(fixed_need) | 33'(far_need) | 33'(first_need))
              | (33'(main_need) | 33'(side_need));

  wire       copies      = state_q[NLEN] || state_q[STORED];
  wire       block_ends  = symbols[0] || (copies && last_bytes_q);
  wire       few_left    = left_q[15:2] == 14'd0;
  wire [5:1] extra_bits  = {|symbols[28:25], |symbols[24:21], |symbols[20:17], |symbols[16:13], |symbols[12:9]};
  wire       no_extra    = |{symbols[29], symbols[8:1]};
  wire       filling     = |state_q[RUN:LENGTH];
  wire       filled      = filling && last_index_q;
  wire       starts_run  = |first_hits[18:16];
  wire       run_ends    = run_kind_q[1] ? run_q[7] && run_q[2:0] == 3'd0 : run_q[2:0] == 3'd0;
  wire       counting    = |state_q[BUILD:FIRST];
  wire [4:0] last_given  = index_q[5] ? sizes_q[9:5] : sizes_q[4:0];
  wire       padding_d   = filling && index_q[8] && index_q[4:0] != 5'd31 && index_q[4:0] >= last_given;
  wire [1:0] run_kind_d  = state_q[LENGTH] ? first_hits[18:17] : run_kind_q;
  wire       run_bits_d  = !filled && (starts_run || (state_q[RUN_BITS] && padding_q));
  wire       run_goes_on = filling && !state_q[LENGTH] && !(state_q[RUN] && run_ends && !padding_q);
  wire [3:0] new_length  = {|(first_hits[15:0] & 16'hff00), |(first_hits[15:0] & 16'hf0f0),
                            |(first_hits[15:0] & 16'hcccc), |(first_hits[15:0] & 16'haaaa)}
                         | (first_hits[16] || !reads_length_q ? last_length_q : 4'd0);

  always @* begin
    state_d                 = '0;
    state_d[PRIMED:START+1] = state_q[PRIMED-1:START];
    state_d[HEADER]         = state_q[PRIMED] || (block_ends && !final_q);
    state_d[LEN]            = state_q[HEADER] && is_stored;
    state_d[NLEN]           = state_q[LEN];
    state_d[STORED]         = copies && !last_bytes_q;
    state_d[SIZES]          = state_q[HEADER] && head_q[2:1] == 2'd2;
    state_d[FIRST]          = state_q[SIZES] || (state_q[FIRST] && !last_index_q);
    state_d[SORT]           = last_index_q ? state_q[FIRST] : state_q[SORT];
    state_d[BUILD_FIRST]    = last_index_q ? state_q[SORT] : state_q[BUILD_FIRST];
    state_d[LENGTH]         = last_index_q ? state_q[BUILD_FIRST] : filling && !run_goes_on && !starts_run;
    state_d[RUN_BITS]       = run_bits_d;
    state_d[RUN]            = !filled && run_goes_on && !(state_q[RUN_BITS] && padding_q);
    state_d[BUILD]          = last_index_q ? filling : state_q[BUILD];
    state_d[SYMBOL]         = (state_q[BUILD] && last_index_q) || state_q[DISTANCE]
                           || (state_q[SYMBOL] && main_hits == 30'd0);
    state_d[FIXED_SYMBOL]   = (state_q[HEADER] && head_q[1]) || state_q[FIXED_DISTANCE]
                           || (state_q[FIXED_SYMBOL] && !(|{top5[24], top5[5:0]}));
    state_d[EXTRA]          = |extra_bits;
    state_d[DISTANCE]       = !fixed_q && (no_extra || state_q[EXTRA]);
    state_d[FIXED_DISTANCE] = fixed_q && (no_extra || state_q[EXTRA]);
    state_d[DONE]           = block_ends && final_q;

    plan_d      = '0;
    plan_d[0]   = state_d[SORT] || state_d[BUILD_FIRST] || state_d[BUILD] || state_d[RUN] || padding_d
               || (state_q[FIRST] && !given_q[1]);
    plan_d[5:1] = extra_bits;
    plan_d[2]   = plan_d[2] || (run_bits_d && !padding_d && run_kind_d == 2'd0);
    plan_d[3]   = plan_d[3] || (run_bits_d && !padding_d && run_kind_d[0])
               || state_q[SIZES] || (state_q[FIRST] && given_q[1]);
    plan_d[7]   = run_bits_d && !padding_d && run_kind_d[1];
    plan_d[8]   = state_d[STORED] && few_left && left_q[1:0] == 2'd1;
    plan_d[14]  = state_d[SIZES];
    plan_d[16]  = state_d[LEN] || state_q[LEN] || (state_d[STORED] && few_left && left_q[1:0] == 2'd2);
    plan_d[24]  = state_d[STORED] && few_left && left_q[1:0] == 2'd3;
    plan_d[32]  = |state_q[PRIMED-1:START] || (state_d[STORED] && !few_left);
  end

  always_ff @(posedge parser_clk) begin
    state_q        <= clear_q ? 1 << START : state_d;
    plan_q         <= clear_q ? 33'd1 << 32 : plan_d;
    reads_length_q <= state_d[LENGTH] && !padding_d && !clear_q;
    padding_q      <= padding_d;
    if (state_q[HEADER]) {fixed_q, final_q} <= head_q[1:0];
    if (state_q[SIZES]) sizes_q <= head_q[13:0];
    left_q       <= state_q[LEN] ? head_q : left_q - 16'd4;
    last_bytes_q <= state_q[LEN] ? head_q == 16'd0 : few_left || left_q == 16'd4;

    index_q      <= counting && !last_index_q ? index_q + 9'd1 : 9'd0;
    last_index_q <= (|state_q[SORT:FIRST] && index_q[4:0] == 5'd17) || (state_q[BUILD_FIRST] && index_q[3:0] == 4'd7)
                 || (filling && index_q == 9'd318) || (state_q[BUILD] && index_q[4:0] == 5'd15);
    given_q      <= state_q[SIZES] ? ~(19'h7fff0 << head_q[13:10]) : given_q >> 1;
    run_kind_q   <= run_kind_d;
    if (!padding_q) begin
      run_q <= state_q[RUN] ? run_q - 8'd1 : {1'b0, head_q[6:0] & {{4{run_kind_q[1]}}, |run_kind_q, 2'b11}};
    end
    last_length_q <= new_length;
    put_length_q  <= state_q[SORT] ? {1'b0, first_lengths_q[2:0]} : padding_q ? 4'd0 : new_length;
    put_q[0]      <= state_q[SORT];
    put_q[1]      <= filling && !(index_q[8] && (index_q[5] || &index_q[4:1]));
    put_q[2]      <= filling && index_q[8] && index_q[5] && !(&index_q[4:1]);
    build_q       <= last_index_q ? 2'd0 : {state_q[BUILD], state_q[BUILD_FIRST]};
    bad_header_q  <= (first_hits[16] && index_q == 9'd0) || (filled && !state_q[LENGTH]);
  end

  // The lengths of the code-length code are put in their places, and then shifted out in the symbols' order.
  localparam logic [94:0] PLACE = {5'd2, 5'd1, 5'd0, 5'd18, 5'd16, 5'd14, 5'd12, 5'd10, 5'd8, 5'd6,
                                   5'd4, 5'd5, 5'd7, 5'd9, 5'd11, 5'd13, 5'd15, 5'd17, 5'd3};
  wire [56:0] placed;
  for (genvar s = 0; s < 19; s++) begin : first_lengths
    wire here = index_q[4:0] == PLACE[5*s +: 5];
    assign placed[3*s +: 3] = !here ? first_lengths_q[3*s +: 3] : given_q[0] ? head_q[2:0] : 3'd0;
  end
  always_ff @(posedge parser_clk) first_lengths_q <= state_q[FIRST] ? placed : first_lengths_q >> 3;

  // ---------------------------------------------------------------- Stage 1: what the step saw
  logic [DONE:0] state_1;
  logic [31:0]   bits_1, symbols_1;
  logic [29:0]   far_1;
  logic [15:0]   need_1;
  logic [3:0]    missing_1, bytes_1;
  logic          first_built_1, built_1;

  always_ff @(posedge parser_clk) begin
    state_1       <= clear_q ? '0 : state_q;
    bits_1        <= window[31:0];
    symbols_1     <= symbols;
    far_1         <= side_hits;
    need_1        <= main_need;
    bytes_1       <= {plan_q[32], plan_q[32] || plan_q[24], !plan_q[8], 1'b1};
    first_built_1 <= state_q[BUILD_FIRST] && last_index_q && !clear_q;
    built_1       <= state_q[BUILD] && last_index_q && !clear_q;
    for (int i = 0; i < 4; i++) missing_1[i] <= |(byte_q & missing_q[i+1 +: 8]);
  end

  function automatic logic [4:0] encode(input logic [31:0] hot);
    encode = {|(hot & 32'hffff0000), |(hot & 32'hff00ff00), |(hot & 32'hf0f0f0f0), |(hot & 32'hcccccccc),
              |(hot & 32'haaaaaaaa)};
  endfunction

  // A literal's code, plus twice the inner nodes one level up, is its place among the symbols of its length.
  wire [22:0] trail = {bits_1[14:0], 8'hff};
  wire [7:0]  low_code, base;
  wire [8:0]  code_1;
  wire [3:0]  far_bits;
  for (genvar i = 0; i < 8; i++) begin : literal_code
    wire [15:1] bases;
    for (genvar n = 1; n < 16; n++) begin : of
      assign bases[n] = i > 0 && inner[8*(n-1) + (i+7)%8];
    end
    assign low_code[i] = |(need_1 & trail[7-i +: 16]);
    assign base[i]     = |(need_1[15:1] & bases);
  end
  for (genvar i = 0; i < 9; i++) begin : reverse_1
    assign code_1[8-i] = bits_1[i];
  end
  for (genvar i = 0; i < 4; i++) begin : far_length
    wire [29:0] column;
    for (genvar s = 0; s < 30; s++) begin : of
      assign column[s] = side_lengths[4*s+i];
    end
    assign far_bits[i] = |(far_1 & column);
  end

  // ---------------------------------------------------------------- Stage 2: symbols and faults
  logic [31:0] bits_2;
  logic [11:0] key_2;
  logic [7:0]  fixed_literal_2;
  logic [4:0]  symbol_2, far_2;
  logic [3:0]  far_bits_2, bytes_2;
  logic [3:1]  faults_2;
  logic        cut_2, done_2, literal_2, fixed_2, stored_2, extra_2, match_2;

  // The pointer has moved on, so it shows whether the step of stage 1 read past the end.
  wire cut = |(byte_q & (bit_q[0] ? missing_q[7:0] : missing_q[8:1])) || (state_1[DISTANCE] && missing_1[0]);

  always_ff @(posedge parser_clk) begin
    bits_2          <= bits_1;
    key_2           <= {4'(encode({16'd0, need_1})), low_code + base};
    fixed_literal_2 <= code_1[8:4] < 5'd25 ? {code_1[8:5] - 4'd3, code_1[4:1]} : code_1[7:0];
    symbol_2        <= encode(symbols_1);
    far_2           <= state_1[DISTANCE] ? encode({2'd0, far_1}) : code_1[8:4];
    far_bits_2      <= state_1[DISTANCE] ? far_bits : 4'd5;
    bytes_2         <= bytes_1 & ~missing_1;
    fixed_2         <= state_1[FIXED_SYMBOL];
    extra_2         <= state_1[EXTRA];
    literal_2       <= |state_1[FIXED_SYMBOL:SYMBOL] && symbols_1 == 32'd0;
    stored_2        <= state_1[STORED];
    match_2         <= |state_1[FIXED_DISTANCE:DISTANCE];
    done_2          <= state_1[DONE];
    cut_2           <= cut;
    faults_2[1]     <= (state_1[HEADER] && &bits_1[2:1]) || (state_1[NLEN] && bits_1[15:0] != ~bits_2[15:0]);
    faults_2[2]     <= (state_1[SIZES] && (&bits_1[4:1] || &bits_1[9:6])) || (|state_1[RUN:LENGTH] && bad_header_q)
                    || (first_built_1 && !first_whole)
                    || (built_1 && !(has_end && (main_whole || main_single) && (side_whole || side_single)));
    faults_2[3]     <= (state_1[FIXED_SYMBOL] && |symbols_1[31:30]) || (state_1[FIXED_DISTANCE] && &bits_1[3:0])
                    || (state_1[SYMBOL] && main_single && !symbols_1[0]) || (state_1[DISTANCE] && far_1 == 30'd0);
    if (clear_q) {literal_2, stored_2, match_2, done_2, cut_2, faults_2} <= 8'd0;
  end

  // ---------------------------------------------------------------- Stage 3: values
  logic [31:0] bits_3;
  logic [14:0] back_3;           // the distance - 1
  logic [8:0]  length_q, size_3;
  logic [4:0]  extra_mask_q;
  logic [63:0] found_3;          // for each 32 literals, the one that has the key, or 0
  logic [2:0]  status_3;
  logic        stops_3, emits_3, match_3, looked_up_3;

  wire [255:0] literal_hits;
  wire [63:0]  found;
  for (genvar s = 0; s < 256; s++) begin : literal_keys
    assign literal_hits[s] = literals[12*s +: 12] == key_2;
  end
  for (genvar g = 0; g < 8; g++) begin : literal_groups
    wire [31:0] hits = literal_hits[32*g +: 32];
    assign found[8*g +: 8] = {|hits ? 3'(g) : 3'd0, encode(hits)};
  end

  wire [287:0] length_bases;
  wire [159:0] length_masks;
  for (genvar s = 0; s < 32; s++) begin : length_table
    localparam int E = s < 9 || s > 28 ? 0 : (s - 5) / 4;
    assign length_bases[9*s +: 9] = 9'(s > 28 ? 258 : s < 9 ? s + 2 : 3 + ((4 + (s - 5) % 4) << E));
    assign length_masks[5*s +: 5] = 5'((1 << E) - 1);
  end

  wire [8:0]  length_base;
  wire [4:0]  length_mask;
  for (genvar i = 0; i < 9; i++) begin : length_bits
    wire [31:0] bases, masks;
    for (genvar s = 0; s < 32; s++) begin : of
      assign bases[s] = length_bases[9*s+i];
      assign masks[s] = length_masks[5*s+i%5];
    end
    assign length_base[i] = bases[symbol_2];
    if (i < 5) assign length_mask[i] = masks[symbol_2];
  end

  wire [15:0] far_top   = 16'd1 << far_2[4:1];
  wire [14:0] far_base  = far_2[4:1] == 4'd0 ? {14'd0, far_2[0]}
                        : {far_top[14:1], 1'b0} | (far_2[0] ? far_top[15:1] : 15'd0);
  wire [12:0] far_mask  = 13'(~(15'h7fff << far_2[4:1]) >> 1);
  wire [12:0] far_extra = 13'(bits_2[27:0] >> far_bits_2);
  wire [2:0]  stored_bytes = bytes_2[3] ? 3'd4 : bytes_2[2] ? 3'd3 : bytes_2[1] ? 3'd2 : {2'd0, bytes_2[0]};
  wire        stops     = cut_2 || done_2 || |faults_2;

  always_ff @(posedge parser_clk) begin
    bits_3       <= {bits_2[31:8], stored_2 ? bits_2[7:0] : fixed_literal_2};
    back_3       <= far_base | {2'd0, far_extra & far_mask};
    length_q     <= extra_2 ? length_q + {4'd0, bits_2[4:0] & extra_mask_q} : length_base;
    extra_mask_q <= length_mask;
    size_3       <= match_2 ? length_q : {6'd0, stored_2 ? stored_bytes : {2'd0, literal_2}};
    found_3      <= found;
    looked_up_3  <= literal_2 && !fixed_2;
    status_3     <= cut_2 ? 3'd5 : {1'b0, |faults_2[3:2], faults_2[3] || faults_2[1]};
    stops_3      <= stops && !clear_q;
    match_3      <= match_2 && !stops && !clear_q;
    emits_3      <= (stored_2 || ((literal_2 || match_2) && !stops)) && !clear_q;
  end

  // ---------------------------------------------------------------- Stage 4: addresses
  logic [15:0] reach_q;     // the greatest legal distance
  logic [15:0] position_q;  // the top bit stays set once the window has wrapped
  logic [31:0] bits_4;
  logic [14:0] from_4;
  logic [8:0]  size_4;
  logic [3:0]  back_4;
  logic [2:0]  status_4, status_q;
  logic        stops_4, emits_4, match_4, too_far_4, before_4, close_4;

  wire [15:0] from          = {1'b0, position_q[14:0]} + {1'b0, ~back_3};
  wire [15:0] next_reach    = {1'b0, reach_q[14:0]} + {7'd0, size_3};
  wire [15:0] next_position = {1'b0, position_q[14:0]} + {7'd0, size_3};
  wire [7:0]  literal       = (found_3[7:0] | found_3[15:8]) | (found_3[23:16] | found_3[31:24])
                            | (found_3[39:32] | found_3[47:40]) | (found_3[55:48] | found_3[63:56]);

  always_ff @(posedge parser_clk) begin
    reach_q    <= state_q[START] ? in_dictionary : next_reach | {reach_q[15], 15'd0};
    position_q <= state_q[START] ? 16'd0 : next_position | {position_q[15], 15'd0};
    bits_4     <= {bits_3[31:8], looked_up_3 ? literal : bits_3[7:0]};
    from_4     <= from[14:0];
    before_4   <= !from[15] && !position_q[15];
    back_4     <= back_3[3:0];
    close_4    <= back_3[14:4] == 11'd0;
    size_4     <= size_3;
    status_4   <= status_3;
    match_4    <= match_3;
    too_far_4  <= match_3 && {1'b0, back_3} >= reach_q && !clear_q;
    stops_4    <= stops_3 && !clear_q;
    emits_4    <= emits_3 && !clear_q;
    status_q   <= too_far_4 ? 3'd4 : status_4;
    halted_q   <= (stops_4 || too_far_4) && !clear_q;
  end

  // ---------------------------------------------------------------- The queue of tokens
  // A token is {0, size, bytes}, or a match as source words: its first word and lane, its last lane, the number of
  // words after the first, and how many words the first and the others lie behind the output, up to 3.
  logic [TOKENS-1:0] put_at_q, get_at_q;  // one-hot
  logic [TOKENS:1]   held_q;              // a thermometer
  logic              pops;

  wire        pushes    = step && emits_4 && !too_far_4;
  wire [8:0]  span      = size_4 + ({7'd0, from_4[1:0]} - 9'd1);
  wire [4:0]  first_gap = {1'b0, back_4} + {3'd0, from_4[1:0]} + 5'd1;
  wire [1:0]  first_age = !close_4 || first_gap[4] ? 2'd3 : first_gap[3:2];
  wire [1:0]  later_age = !close_4 || back_4 > 4'd10 ? 2'd3 : back_4 > 4'd6 ? 2'd2 : {1'b0, back_4 > 4'd2};
  wire [35:0] token     = match_4 ? {1'b1, 6'd0, before_4, first_age, later_age, span, from_4}
                                  : {1'b0, size_4[2:0], bits_4};

  for (genvar i = 0; i < TOKENS; i++) begin : queue
    logic [35:0] token_q;
    logic        token_clk;
    deflate_gate gate (.clk, .enable(room_q && put_at_q[i]), .gated(token_clk));
    always_ff @(posedge token_clk) token_q <= token;
    wire [35:0] own = get_at_q[i] ? token_q : 36'd0;
  end

  wire [35:0] oldest = ((queue[0].own | queue[1].own) | (queue[2].own | queue[3].own))
                     | ((queue[4].own | queue[5].own) | (queue[6].own | queue[7].own));

  always_ff @(posedge clk) begin
    if (pushes) put_at_q <= {put_at_q[TOKENS-2:0], put_at_q[TOKENS-1]};
    if (pops) get_at_q <= {get_at_q[TOKENS-2:0], get_at_q[TOKENS-1]};
    if (pushes != pops) held_q <= pushes ? {held_q[TOKENS-1:1], 1'b1} : held_q >> 1;
    room_q <= !held_q[TOKENS-1];
    if (clear_q) begin
      put_at_q <= TOKENS'(1);
      get_at_q <= TOKENS'(1);
      held_q   <= '0;
    end
  end

  // ---------------------------------------------------------------- Tokens to pieces, each from one source word
  logic [1:0]  backlog_q;   // complete words that the output has not taken
  logic        go_q;        // there are none
  logic [31:0] bytes_q;
  logic [12:0] word_q;
  logic [6:0]  more_q;
  logic [2:0]  size_q;
  logic [1:0]  lane_q, last_lane_q, age_q, later_age_q;
  logic        has_token_q, match_q, before_q, goes_on_q;
  logic        copier_clk;

  assign pops = go_q && held_q[1] && !goes_on_q;

  deflate_gate copier_gate (.clk, .enable(go_q || clear_q), .gated(copier_clk));

  // A piece is `sent` while the RAM is read. If the output stalls then, the read is repeated.
  logic [31:0] sent_bytes_q;
  logic [12:0] sent_word_q;
  logic [2:0]  sent_size_q;
  logic [1:0]  sent_lane_q, sent_age_q, sent_fill_q;
  logic        has_sent_q, sent_match_q;

  wire [2:0] match_size = (goes_on_q ? 3'd4 : {1'b0, last_lane_q} + 3'd1) - {1'b0, lane_q};

  always_ff @(posedge copier_clk) begin
    if (goes_on_q) begin
      word_q    <= word_q + 13'd1;
      before_q  <= before_q && !(&word_q);
      more_q    <= more_q - 7'd1;
      goes_on_q <= more_q != 7'd1;
      lane_q    <= 2'd0;
      age_q     <= later_age_q;
    end else begin
      {match_q, size_q, bytes_q} <= oldest;
      {before_q, age_q, later_age_q, more_q, last_lane_q, word_q, lane_q} <= oldest[28:0];
      has_token_q <= held_q[1];
      goes_on_q   <= held_q[1] && oldest[35] && oldest[23:17] != 7'd0;
    end
    has_sent_q   <= has_token_q;
    sent_match_q <= match_q;
    sent_bytes_q <= match_q ? 32'd0 : bytes_q;
    sent_word_q  <= word_q;
    sent_size_q  <= !has_token_q ? 3'd0 : match_q ? match_size : size_q;
    sent_lane_q  <= match_q ? lane_q : 2'd0;
    sent_age_q   <= before_q ? 2'd3 : age_q;
    sent_fill_q  <= sent_fill_q + sent_size_q[1:0];
    if (clear_q) {has_token_q, goes_on_q, has_sent_q, sent_size_q, sent_fill_q} <= 8'd0;
  end

  assign ram_re    = go_q ? has_token_q && match_q : has_sent_q && sent_match_q;
  assign ram_raddr = go_q ? word_q : sent_word_q;

  // ---------------------------------------------------------------- Pieces to words
  // Each byte lane keeps its last three bytes. A word that the output does not take at once waits among them.
  logic [31:0] piece_bytes_q;
  logic [12:0] written_q;
  logic [1:0]  fill_q;
  logic        has_piece_q, completes_q, from_ram_q, reported_q;
  wire  [31:0] source;

  wire [1:0] period = sent_match_q && sent_age_q == 2'd0 ? sent_fill_q - sent_lane_q : 2'd0;  // if the copy overlaps
  wire       near   = sent_match_q && sent_age_q != 2'd3;

  for (genvar j = 0; j < 4; j++) begin : lanes
    logic [7:0] new_q, mid_q, old_q;
    logic [3:1] depth_q;   // one-hot: which of those is the source
    logic [3:0] origin_q;  // one-hot: the lane that this one copies
    logic       writes_q, lane_clk;

    wire [1:0] depth  = sent_age_q + {1'b0, 2'(j) < sent_fill_q};
    wire [1:0] place  = 2'(j) - sent_fill_q;
    wire [1:0] folded = period == 2'd1 || period == place ? 2'd0 : period == 2'd2 ? {1'b0, place[0]} : place;
    wire [1:0] origin = sent_lane_q + folded;

    always_ff @(posedge clk) begin
      depth_q  <= near ? {depth == 2'd3 && j < 3, depth == 2'd2, depth == 2'd1} : 3'd0;
      origin_q <= 4'd1 << origin;
      writes_q <= go_q && {1'b0, place} < sent_size_q;
    end

    assign source[8*j +: 8] = (depth_q[1] ? new_q : 8'd0) | (depth_q[2] ? mid_q : 8'd0) | (depth_q[3] ? old_q : 8'd0)
                            | (from_ram_q ? ram_rdata[8*j +: 8] : 8'd0) | piece_bytes_q[8*j +: 8];
    wire [7:0] fresh = (origin_q[0] ? source[7:0] : 8'd0) | (origin_q[1] ? source[15:8] : 8'd0)
                     | (origin_q[2] ? source[23:16] : 8'd0) | (origin_q[3] ? source[31:24] : 8'd0);

    deflate_gate gate (.clk, .enable(writes_q), .gated(lane_clk));
    always_ff @(posedge lane_clk) {old_q, mid_q, new_q} <= {mid_q, new_q, fresh};

    wire [1:0] shown = backlog_q + {1'b0, 2'(j) < fill_q};
    wire [7:0] kept  = shown == 2'd1 ? new_q : shown == 2'd2 || j == 3 ? mid_q : old_q;
    assign out_data[8*j +: 8] = shown == 2'd0 ? fresh : kept;
  end

  wire       has_word  = completes_q || !go_q;
  wire       leaves    = has_word && out_ready;
  wire [1:0] backlog_d = backlog_q + {1'b0, completes_q} - {1'b0, leaves};
  wire       drained   = halted_q && !held_q[1] && !has_token_q && !has_sent_q && !has_piece_q && go_q;

  assign out_valid  = has_word || out_last;
  assign out_count  = out_last ? {1'b0, fill_q} : 3'd4;
  assign out_status = status_q;
  assign ram_we     = has_word;
  assign ram_waddr  = written_q;
  assign ram_wdata  = out_data;

  always_ff @(posedge clk) begin
    piece_bytes_q <= sent_bytes_q;
    from_ram_q    <= sent_match_q && !near;
    has_piece_q   <= has_sent_q && go_q;
    completes_q   <= go_q && {1'b0, sent_fill_q} + sent_size_q > 3'd3;
    fill_q        <= sent_fill_q;
    backlog_q     <= backlog_d;
    go_q          <= backlog_d == 2'd0;
    if (leaves) written_q <= written_q + 13'd1;
    out_last   <= out_last ? !out_ready : drained && !reported_q;
    reported_q <= reported_q || (out_last && out_ready);
    ended_q    <= ended_q || (in_valid && in_ready && in_last);
    clear_q    <= rst || (reported_q && ended_q && !clear_q);
    if (clear_q) {has_piece_q, completes_q, backlog_q, go_q, written_q, out_last, reported_q, ended_q} <= 21'h10000;
  end
endmodule

// A canonical Huffman code. To build it: clear, put each symbol's length, and build for DEPTH + 1 steps.
// The literals come first, and get a key: their length, and their place among the symbols of that length.
// The other symbols get their whole code, a bit in each step, as the tree is built from its deepest level up.
module deflate_code #(
  parameter int SYMBOLS   = 30,
  parameter int LITERALS  = 0,
  parameter int DEPTH     = 15,
  parameter int BITS      = 5,
  parameter bit DISTANCES = 0,  // `need` includes a distance's extra bits
  parameter int KEYS      = LITERALS > 0 ? LITERALS : 1
) (
  input  logic                 clk,
  input  logic                 step,
  input  logic                 clear,
  input  logic                 put,
  input  logic [3:0]           length,
  input  logic                 build,
  output logic                 whole,
  output logic                 single,     // one code of length 1, or none at all
  output logic                 has_first,  // the first symbol after the literals has a code
  output logic [8*DEPTH-1:0]   inner,      // the number of inner nodes at each depth
  output logic [12*KEYS-1:0]   literals,
  output logic [4*SYMBOLS-1:0] lengths,
  input  logic                 enable,
  input  logic [DEPTH-1:0]     head,
  output logic [SYMBOLS-1:0]   hits,
  output logic [28:0]          need
);
  localparam int ALL = LITERALS + SYMBOLS;
  localparam int W   = BITS < 8 ? BITS : 8;

  logic [12*ALL-1:0] keys_q;
  logic [BITS-1:0]   nodes_q;  // at the depth being built
  logic [W-1:0]      slots_q;  // the same, but 2 at depth 1 even for a single code
  logic [3:0]        depth_q;
  logic              started_q, odd_q;
  logic              put_clk, build_clk, tally_clk;

  deflate_gate put_gate (.clk, .enable(step && put), .gated(put_clk));
  deflate_gate build_gate (.clk, .enable(step && (build || clear)), .gated(build_clk));
  deflate_gate tally_gate (.clk, .enable(step && (put || build || clear)), .gated(tally_clk));

  // Each length has a tally. While the code is built they move up, so that the last is that of the next depth.
  wire [DEPTH:0] chosen = (DEPTH + 1)'(1) << length;
  for (genvar n = 0; n <= DEPTH; n++) begin : tallies
    logic [BITS-1:0] count_q;
    if (n == 0) begin : none
      assign count_q = '0;
    end else begin : some
      wire [BITS-1:0] count_d = clear ? '0 : build ? tallies[n-1].count_q : chosen[n] ? count_q + BITS'(1) : count_q;
      always_ff @(posedge tally_clk) count_q <= count_d;
    end
  end

  wire [W-1:0] place;
  for (genvar i = 0; i < W; i++) begin : places
    wire [DEPTH:0] column;
    for (genvar n = 0; n <= DEPTH; n++) begin : of
      assign column[n] = tallies[n].count_q[i];
    end
    assign place[i] = |(chosen & column);
  end

  always_ff @(posedge put_clk) keys_q <= {length, 8'(place), keys_q[12*ALL-1:12]};
  assign literals = keys_q[12*KEYS-1:0];

  wire [BITS-1:0] nodes = (nodes_q >> 1) + tallies[DEPTH].count_q;

  always_ff @(posedge build_clk) begin
    nodes_q   <= clear ? '0 : nodes;
    slots_q   <= depth_q == 4'd2 ? W'(2) : nodes[W-1:0];
    depth_q   <= clear ? 4'(DEPTH + 1) : depth_q - 4'd1;
    started_q <= !clear;
    odd_q     <= !clear && (odd_q || nodes_q[0]);
    inner     <= {inner[8*DEPTH-9:0], 8'(nodes_q >> 1)};
    whole     <= !odd_q && nodes_q == BITS'(2);
    single    <= !odd_q && nodes_q < BITS'(2) && !inner[0];
  end

  for (genvar s = 0; s < SYMBOLS; s++) begin : symbols
    localparam int EXTRA = DISTANCES && s > 3 ? s / 2 - 1 : 0;
    logic [DEPTH-1:0] zeros_q, ones_q;
    logic [W-2:0]     parent_q;
    logic             used_q;

    // Nodes are numbered from the highest code down, so a node's parent has half its number.
    wire [11:0]  key    = keys_q[12*(LITERALS+s) +: 12];
    wire         is_own = started_q && key[11:8] == depth_q;
    wire         used   = is_own || (started_q && used_q);
    wire [W-1:0] node   = is_own ? slots_q + ~key[W-1:0] : {1'b0, parent_q};

    always_ff @(posedge build_clk) begin
      used_q   <= used;
      parent_q <= node[W-1:1];
      zeros_q  <= {zeros_q[DEPTH-2:0], used && node[0]};
      ones_q   <= {ones_q[DEPTH-2:0], used && !node[0]};
    end

    wire [DEPTH:0] one_hot = ((DEPTH + 1)'(1) << key[11:8]) & ~(DEPTH + 1)'(1);
    wire [28:0]    takes   = 29'(one_hot) << EXTRA;
    assign hits[s]           = enable && used_q && ((head & zeros_q) | (~head & ones_q)) == '0;
    assign lengths[4*s +: 4] = key[11:8];
  end
  assign has_first = symbols[0].used_q;

  for (genvar k = 0; k < 29; k++) begin : needs
    wire [SYMBOLS-1:0] column;
    for (genvar s = 0; s < SYMBOLS; s++) begin : of
      assign column[s] = symbols[s].takes[k];
    end
    assign need[k] = |(hits & column);
  end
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
