// Each class has a ring of word addresses, with one-hot pointers that need no carry or comparison.
// The reader fetches addresses, not data, three ahead, and rereads the word after the one on offer
// in every cycle, so `m_ready` steers few flops. Storing, retries and freeing all act a cycle late,
// from registers. The price is two full rings, and a synchroniser for each of their entries.
module packet_buffer #(
  parameter int IN_BYTES       = 4,
  parameter int OUT_BYTES      = 4,
  parameter int WORD_BYTES     = 4,
  parameter int WORDS          = 16,
  parameter int DROP_WHEN_FULL = 0
) (
  input  logic                     wclk,
  input  logic                     wrst,
  input  logic                     s_valid,
  output logic                     s_ready,
  input  logic [8*IN_BYTES-1:0]    s_data,
  input  logic [3:0]               s_count,
  input  logic                     s_last,
  input  logic                     s_urgent,
  input  logic                     s_bad,
  output logic                     fate_valid,
  output logic [1:0]               fate,
  output logic                     ram_we,
  output logic [$clog2(WORDS)-1:0] ram_waddr,
  output logic [8*WORD_BYTES-1:0]  ram_wdata,
  input  logic                     rclk,
  input  logic                     rrst,
  output logic                     m_valid,
  input  logic                     m_ready,
  output logic [8*OUT_BYTES-1:0]   m_data,
  output logic [3:0]               m_count,
  output logic                     m_last,
  output logic                     m_urgent,
  output logic [15:0]              m_length,
  output logic                     m_error,
  input  logic                     m_retry,
  output logic                     ram_re,
  output logic [$clog2(WORDS)-1:0] ram_raddr,
  input  logic [8*WORD_BYTES-1:0]  ram_rdata,
  input  logic                     ram_rerror
);
  localparam int ADDR = $clog2(WORDS);
  localparam int LANE = $clog2(WORD_BYTES);
  localparam int SIZE = ADDR + LANE + 1;  // the bits of a length
  localparam int BITS = 8 * WORD_BYTES;
  localparam int STEP = $clog2(IN_BYTES);

  function automatic logic [ADDR-1:0] index_of(input logic [WORDS-1:0] one_hot);
    index_of = '0;
    for (int i = 0; i < WORDS; i++) index_of = index_of | (ADDR'(i) & {ADDR{one_hot[i]}});
  endfunction

  // ---------------------------------------------------------------- Taking a beat
  // One free word is picked ahead. A packet that will be dropped does not use it up, so it is there
  // for the next packet while the other words return.
  logic [WORDS-1:0]     free_q, word_q, own_q;
  logic [WORDS-1:0]     freed_q;  // toggles as a word is freed, on the read side
  logic [WORDS-1:0]     unsettled_q, counted_q, returned_q;
  logic [SIZE-STEP-1:0] beats_q;
  logic [SIZE-1:0]      length_q;
  logic [1:0]           push_q, store_q;  // for each class
  logic                 has_word_q, first_q, urgent_q, no_room_q, dropped_q, wrst_q;
  logic                 at_limit_q;  // no beat may follow the next
  logic                 too_long_q;

  wire [SIZE-1:0] bytes     = SIZE'(beats_q) << STEP;
  wire [LANE-1:0] in_lane   = bytes[LANE-1:0];
  wire            closes    = s_last || in_lane == LANE'(WORD_BYTES - IN_BYTES);
  wire            no_room   = DROP_WHEN_FULL != 0 && (no_room_q || !has_word_q);
  wire            takes     = s_valid && s_ready;
  wire            ends      = takes && s_last;
  wire            spoilt    = no_room || (s_last ? s_bad || too_long_q : at_limit_q);
  wire            fills     = s_valid && closes && !spoilt;
  wire            pushes    = fills && has_word_q;
  wire            picks     = fills || !has_word_q;
  wire            drops     = ends && spoilt;
  wire            is_urgent = first_q ? s_urgent : urgent_q;
  wire [1:0]      classes   = {is_urgent, !is_urgent};

  wire [SIZE-STEP-1:0] beats = beats_q + 1'b1;

  // A packet that found no room may end without a word in hand.
  wire [WORDS-1:0] pool = DROP_WHEN_FULL != 0 && drops ? free_q | own_q : free_q;
  wire             undoes = DROP_WHEN_FULL == 0 && drops;
  wire [WORDS-1:0] back   = returned_q | {WORDS{wrst}};
  wire [WORDS-1:0] pool_below;

  // A flop for each four words tells whether any is free, which halves the search.
  logic [WORDS/4-1:0] any_q;
  wire  [WORDS/4-1:0] any;

  for (genvar g = 0; g < WORDS / 4; g++) begin : groups
    wire [3:0] four    = pool[4*g +: 4];
    wire [3:0] below   = {|four[2:0], |four[1:0], four[0], 1'b0};
    wire       earlier = (any & ~({WORDS/4{1'b1}} << g)) != '0;

    assign any[g]               = DROP_WHEN_FULL != 0 ? four != '0 : any_q[g];
    assign pool_below[4*g +: 4] = below | {4{earlier}};

    wire stays = back[4*g +: 4] != '0 || (four & below) != '0 || (any[g] && earlier);

    always_ff @(posedge wclk)
      any_q[g] <= stays || (any[g] && !picks) || (undoes && own_q[4*g +: 4] != '0);
  end

  assign s_ready = DROP_WHEN_FULL != 0 ? !wrst_q : has_word_q;

  always_ff @(posedge wclk) begin
    wrst_q      <= wrst;
    unsettled_q <= freed_q;
    counted_q   <= wrst || wrst_q ? '0 : counted_q ^ returned_q;
    returned_q  <= wrst || wrst_q ? '0 : unsettled_q ^ counted_q ^ returned_q;

    free_q <= back | own_q & {WORDS{undoes}} | pool & (pool_below | {WORDS{!picks}});
    own_q  <= ends || wrst_q ? '0 : own_q | word_q & {WORDS{pushes}};
    if (picks) begin
      word_q     <= pool & ~pool_below;
      has_word_q <= any != '0;
    end

    if (takes) begin
      beats_q    <= s_last ? '0 : beats;
      first_q    <= s_last;
      at_limit_q <= !s_last && (at_limit_q || beats_q[SIZE-STEP-2:0] == {{SIZE-STEP-2{1'b1}}, 1'b0});
      too_long_q <= !s_last && at_limit_q;
      no_room_q  <= !s_last && no_room;
    end
    urgent_q <= is_urgent;

    fate_valid <= ends;
    fate       <= s_bad ? 2'd1 : too_long_q ? 2'd2 : no_room ? 2'd3 : 2'd0;
    ram_we     <= pushes;
    ram_waddr  <= index_of(word_q);
    push_q     <= pushes ? classes : 2'b00;
    store_q    <= pushes && s_last ? classes : 2'b00;
    dropped_q  <= drops;
    length_q   <= (s_count[STEP] ? SIZE'(beats) << STEP : bytes)
                | SIZE'(s_count) & SIZE'(IN_BYTES - 1);
    ram_wdata[{in_lane, 3'd0} +: 8*IN_BYTES] <= s_data;

    if (wrst) begin
      has_word_q <= 1'b0;
      beats_q    <= '0;
      first_q    <= 1'b1;
      at_limit_q <= 1'b0;
      too_long_q <= 1'b0;
      no_room_q  <= 1'b0;
    end
  end

  // ---------------------------------------------------------------- The two classes
  // Index 1 is urgent. An entry is a flag on a packet's last word, and a word's address.
  localparam int ENTRY = 1 + ADDR;

  logic [1:0]         asked_q;   // the class whose head was asked for at the last edge, if any
  logic [1:0]         passed_q;  // the class of which a word was taken
  logic               finished_q, flush_q;
  wire  [1:0]         has_one, has_two;
  wire  [2*ENTRY-1:0] heads, seconds;
  wire  [2*SIZE-1:0]  lengths;
  wire                moves;

  for (genvar c = 0; c < 2; c++) begin : rings
    packet_buffer_ring #(.DEPTH(WORDS + 2), .WIDTH(ENTRY), .SIZE(SIZE)) ring (
      .wclk, .wrst(wrst_q), .push(push_q[c]), .store(store_q[c]), .drop(dropped_q),
      .word({fate_valid, ram_waddr}), .length(length_q),
      .rclk, .rrst, .flush(flush_q), .pop(moves && asked_q[c]),
      .passed(passed_q[c]), .finished(finished_q),
      .has_one(has_one[c]), .has_two(has_two[c]), .head_length(lengths[c*SIZE +: SIZE]),
      .head(heads[c*ENTRY +: ENTRY]), .second(seconds[c*ENTRY +: ENTRY])
    );
  end

  // ---------------------------------------------------------------- Reading
  // All that is known of a word arrives with its data, and is held with it.
  localparam int ABOUT = 1 + SIZE + ENTRY;

  logic [BITS:0]    held_q;
  logic [ABOUT-1:0] about_q, about_held_q;
  logic [LANE-1:0]  lane_q;
  logic [WORDS-1:0] visited_q;
  logic [1:0]       locked_q;  // the class whose packet has more words to come, if any
  logic             empty_q, fresh_q, retried_q, was_urgent_q;

  wire [ENTRY-1:0] normal_head = heads[0 +: ENTRY];
  wire [ENTRY-1:0] urgent_head = heads[ENTRY +: ENTRY];
  wire [ABOUT-1:0] about       = fresh_q ? about_q : about_held_q;
  wire [SIZE-1:0]  length      = about[ENTRY +: SIZE];
  wire [BITS:0]    word        = fresh_q ? {ram_rerror, ram_rdata} : held_q;
  wire [LANE-1:0]  out_lane    = lane_q & ~LANE'(OUT_BYTES - 1);
  wire [LANE-1:0]  end_lane    = out_lane | LANE'(OUT_BYTES - 1);
  wire [LANE-1:0]  last_lane   = length[LANE-1:0] - 1'b1;

  wire gives     = m_valid && m_ready;
  wire retries   = gives && m_retry;
  wire word_ends = m_last || end_lane == '1;

  assign moves = empty_q || (m_ready && word_ends);

  // What to ask for is worked out both ways, and `moves` chooses at the end.
  wire [1:0] locked_if_moved = asked_q == 2'b00 ? locked_q
                             : asked_q & ~{urgent_head[ADDR], normal_head[ADDR]};
  wire [1:0] has_if_moved    = asked_q & has_two | ~asked_q & has_one;
  wire       urgent_if_moved = has_if_moved[1] && !locked_if_moved[0];
  wire       normal_if_moved = has_if_moved[0] && !locked_if_moved[1] && !urgent_if_moved;
  wire       urgent_if_held  = has_one[1] && !locked_q[0];
  wire       normal_if_held  = has_one[0] && !locked_q[1] && !urgent_if_held;

  wire [ADDR-1:0] urgent_next = asked_q[1] ? seconds[ENTRY +: ADDR] : urgent_head[ADDR-1:0];
  wire [ADDR-1:0] normal_next = asked_q[0] ? seconds[0 +: ADDR] : normal_head[ADDR-1:0];

  wire [ADDR-1:0] address_if_moved = urgent_next & {ADDR{urgent_if_moved}}
                                   | normal_next & {ADDR{normal_if_moved}};
  wire [ADDR-1:0] address_if_held  = urgent_head[ADDR-1:0] & {ADDR{urgent_if_held}}
                                   | normal_head[ADDR-1:0] & {ADDR{normal_if_held}};

  assign ram_re    = 1'b1;
  assign ram_raddr = moves ? address_if_moved : address_if_held;

  assign m_valid  = !empty_q;
  assign m_urgent = about[ABOUT-1];
  assign m_error  = word[BITS];
  assign m_data   = word[{out_lane, 3'd0} +: 8*OUT_BYTES];
  assign m_length = 16'(length);
  assign m_last   = about[ADDR] && end_lane == (last_lane | LANE'(OUT_BYTES - 1));

  wire [3:0] rest = 4'(length) & 4'(OUT_BYTES - 1);

  assign m_count = m_last && rest != '0 ? rest : 4'(OUT_BYTES);

  always_ff @(posedge rclk) begin
    held_q       <= word;
    about_held_q <= about;
    about_q      <= asked_q[1] ? {1'b1, lengths[SIZE +: SIZE], urgent_head}
                               : {1'b0, lengths[0 +: SIZE], normal_head};
    fresh_q      <= moves;
    was_urgent_q <= m_urgent;
    retried_q    <= retries && !rrst;
    flush_q      <= retries || retried_q || rrst;
    lane_q       <= moves ? '0 : m_ready ? end_lane + 1'b1 : lane_q;
    asked_q      <= moves ? {urgent_if_moved, normal_if_moved} : {urgent_if_held, normal_if_held};
    if (moves) begin
      empty_q  <= asked_q == 2'b00;
      locked_q <= locked_if_moved;
    end
    if (retried_q) locked_q <= {was_urgent_q, !was_urgent_q};
    if (retries || flush_q) empty_q <= 1'b1;
    if (flush_q) asked_q <= 2'b00;
    if (rrst) locked_q <= 2'b00;

    passed_q   <= gives && word_ends ? {m_urgent, !m_urgent} : 2'b00;
    finished_q <= gives && m_last && !m_retry;
    for (int i = 0; i < WORDS; i++)
      visited_q[i] <= !rrst && ((visited_q[i] && !finished_q)
                                || (fresh_q && m_valid && about_q[ADDR-1:0] == ADDR'(i)));
    if (finished_q) freed_q <= freed_q ^ visited_q;
    if (rrst) freed_q <= '0;
  end
endmodule

// One class's words in order, and a queue of the next three. An entry is stored while its two
// toggles differ. The ring has more entries than the RAM has words, so the entry at its tail is
// never in use, and is written in every cycle.
module packet_buffer_ring #(
  parameter int DEPTH = 18,
  parameter int WIDTH = 5,
  parameter int SIZE  = 7
) (
  input  logic                  wclk,
  input  logic                  wrst,
  input  logic                  push,
  input  logic                  store,     // with the last push of a packet
  input  logic                  drop,
  input  logic [WIDTH-1:0]      word,
  input  logic [SIZE-1:0]       length,
  input  logic                  rclk,
  input  logic                  rrst,
  input  logic                  flush,     // for two cycles: back to the oldest unfinished packet
  input  logic                  pop,
  input  logic                  passed,
  input  logic                  finished,
  output logic                  has_one,
  output logic                  has_two,
  output logic [SIZE-1:0]       head_length,
  output logic [WIDTH-1:0]      head,
  output logic [WIDTH-1:0]      second
);
  localparam int ENTRY = SIZE + WIDTH;

  // A Johnson counter is also a toggle for each entry, and its one step is a one-hot pointer.
  function automatic logic [DEPTH-1:0] after(input logic [DEPTH-1:0] toggles);
    after = {toggles[DEPTH-2:0], !toggles[DEPTH-1]};
  endfunction

  // ---------------------------------------------------------------- Write side
  logic [DEPTH-1:0] stored_q;
  logic [DEPTH-1:0] open_q;  // the entries of the present packet, and the next one
  logic [DEPTH-1:0] tail_q, base_q;

  wire [DEPTH-1:0] next_tail = {tail_q[DEPTH-2:0], tail_q[DEPTH-1]};

  always_ff @(posedge wclk) begin
    if (push) begin
      tail_q <= next_tail;
      open_q <= store ? next_tail : open_q | next_tail;
    end
    if (store) begin
      base_q   <= next_tail;
      stored_q <= stored_q ^ open_q;
    end
    if (drop) begin
      tail_q <= base_q;
      open_q <= base_q;
    end
    if (wrst) begin
      tail_q   <= DEPTH'(1);
      open_q   <= DEPTH'(1);
      base_q   <= DEPTH'(1);
      stored_q <= '0;
    end
  end

  // ---------------------------------------------------------------- Read side
  logic [DEPTH-1:0] seen_q, ready_q;  // the synchroniser of `stored_q`
  logic [DEPTH-1:0] fetched_q, passed_q, finished_q, pointer_q;
  logic [WIDTH-1:0] third;
  logic [SIZE-1:0]  length_0_q, length_1_q, length_2_q;  // these stay in place, to spare `pop`
  logic [2:0]       drain_q;
  logic             has_three;
  logic [ENTRY-1:0] even_q, odd_q;  // the entry at the pointer, and the next one
  logic             is_odd_q;

  wire [ENTRY*DEPTH-1:0] columns;

  for (genvar i = 0; i < DEPTH; i++) begin : entries
    logic [ENTRY-1:0] entry_q;

    always_ff @(posedge wclk) begin
      if (tail_q[i]) entry_q[WIDTH-1:0] <= word;
      if (open_q[i]) entry_q[WIDTH +: SIZE] <= length;
    end

    for (genvar b = 0; b < ENTRY; b++) begin : bits
      assign columns[b*DEPTH + i] = entry_q[b];
    end
  end

  localparam logic [DEPTH-1:0] ODD = {DEPTH/2{2'b10}};

  wire [DEPTH-1:0] near  = pointer_q | {pointer_q[DEPTH-2:0], pointer_q[DEPTH-1]};
  wire [ENTRY-1:0] fetch = is_odd_q ? odd_q : even_q;

  always_ff @(posedge rclk)
    for (int b = 0; b < ENTRY; b++) begin
      even_q[b] <= (columns[b*DEPTH +: DEPTH] & near & ~ODD) != '0;
      odd_q[b]  <= (columns[b*DEPTH +: DEPTH] & near & ODD) != '0;
    end

  wire [DEPTH-1:0] fetches  = pointer_q & ready_q & {DEPTH{!has_three}};
  wire [DEPTH-1:0] passed_d = passed ? after(passed_q) : passed_q;
  wire             arrives  = (pointer_q & ready_q) != '0;

  wire [2:0] fill = has_three ? 3'b000 : has_two ? {drain_q[0], drain_q[2:1]}
                  : has_one ? {drain_q[1:0], drain_q[2]} : drain_q;

  assign head_length = length_0_q & {SIZE{drain_q[0]}} | length_1_q & {SIZE{drain_q[1]}}
                     | length_2_q & {SIZE{drain_q[2]}};

  always_ff @(posedge rclk) begin
    seen_q    <= stored_q;
    ready_q   <= seen_q ^ fetched_q;
    fetched_q <= flush ? finished_q : fetched_q ^ fetches;
    pointer_q <= flush ? finished_q ^ after(finished_q)
                       : pointer_q & ~fetches | {fetches[DEPTH-2:0], fetches[DEPTH-1]};
    is_odd_q  <= flush ? (pointer_q & ODD) != '0 : is_odd_q ^ (arrives && !has_three);
    passed_q  <= flush ? finished_q : passed_d;
    if (finished) finished_q <= passed_d;
    if (rrst) finished_q <= '0;

    if (pop || !has_one) head <= pop && has_two ? second : fetch[WIDTH-1:0];
    if (pop || !has_two) second <= has_three ? third : fetch[WIDTH-1:0];
    if (!has_three) third <= fetch[WIDTH-1:0];

    if (fill[0]) length_0_q <= fetch[WIDTH +: SIZE];
    if (fill[1]) length_1_q <= fetch[WIDTH +: SIZE];
    if (fill[2]) length_2_q <= fetch[WIDTH +: SIZE];
    drain_q <= flush ? 3'b001 : pop ? {drain_q[1:0], drain_q[2]} : drain_q;

    has_one   <= !flush && (arrives || (pop ? has_two : has_one));
    has_two   <= !flush && (pop ? has_three || (has_two && arrives) : has_two || (has_one && arrives));
    has_three <= !flush && !pop && (has_three || (has_two && arrives));
  end
endmodule
