// Each word has latches for its class, its place in that class's order, and its packet's length, and
// the reader searches them for the next place. Few flops see each clock edge: a word's own flops tick
// only while it is in use, the synchronisers sample as seldom as the floors allow, and read data is
// held only when the reader stalls. The price is a gate for each word's flop, a long path from
// `m_ready` to `ram_raddr`, and synchronisers of one flop, which have only the cycle's slack to settle in.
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
  localparam int SIZE = ADDR + LANE;  // the bits of a byte's offset in its packet
  localparam int BITS = 8 * WORD_BYTES;

  // Places are counted in Gray code, since each bit goes to every word.
  function automatic logic [ADDR-1:0] after(input logic [ADDR-1:0] place);
    logic [ADDR-1:0] number;
    for (int i = 0; i < ADDR; i++) number[i] = ^(place >> i);
    number = number + 1'b1;
    after  = number ^ (number >> 1);
  endfunction

  function automatic logic [ADDR-1:0] index_of(input logic [WORDS-1:0] one_hot);
    index_of = '0;
    for (int i = 0; i < WORDS; i++) index_of = index_of | (ADDR'(i) & {ADDR{one_hot[i]}});
  endfunction

  // A word belongs to the reader while these two toggles differ.
  wire  [WORDS-1:0] stored;
  logic [WORDS-1:0] freed_q;

  // ---------------------------------------------------------------- Writing
  wire  [WORDS-1:0] own;       // the words of the packet being written
  logic [WORDS-1:0] freed_seen_q;
  logic [WORDS-1:0] lowest;
  logic [SIZE-1:0]  offset_q;  // of the last byte that was taken
  logic [ADDR-1:0]  place_q, word_q, normal_end, urgent_end;
  logic [BITS-1:0]  partial_q;
  logic             first_q, urgent_q, too_long_q, no_room_q, bad_q, wrst_q, any_free, two_free;

  wire [WORDS-1:0] free = ~(own | (stored ^ freed_seen_q));

  always @* begin
    any_free = 1'b0;
    two_free = 1'b0;
    for (int i = 0; i < WORDS; i++) begin
      lowest[i] = free[i] && !any_free;
      two_free  = two_free || (any_free && free[i]);
      any_free  = any_free || free[i];
    end
  end

  wire [SIZE:0]   start     = first_q ? '0 : {1'b0, offset_q | SIZE'(IN_BYTES - 1)} + 1'b1;
  wire [LANE-1:0] in_lane   = start[LANE-1:0] & ~LANE'(IN_BYTES - 1);
  wire            opens     = in_lane == '0;
  wire            blocked   = opens && !any_free;
  wire            too_long  = start[SIZE] || (too_long_q && !first_q);
  wire            no_room   = DROP_WHEN_FULL != 0 && (blocked || (no_room_q && !first_q));
  wire            takes     = s_valid && s_ready;
  wire            drops     = takes && s_last && (s_bad || too_long || no_room);
  wire            is_urgent = first_q ? s_urgent : urgent_q;
  wire [ADDR-1:0] place     = !first_q ? place_q : s_urgent ? urgent_end : normal_end;
  logic           stores_q;

  assign s_ready   = !wrst_q && (DROP_WHEN_FULL != 0 || too_long || !blocked);
  assign fate      = bad_q ? 2'd1 : too_long_q ? 2'd2 : no_room_q ? 2'd3 : 2'd0;
  assign ram_we    = !wrst_q && !blocked && !no_room && (opens || !too_long);
  assign ram_waddr = opens ? index_of(lowest) : word_q;

  for (genvar at = 0; at < WORD_BYTES; at += IN_BYTES) begin : lanes
    assign ram_wdata[8*at +: 8*IN_BYTES] = at < in_lane ? partial_q[8*at +: 8*IN_BYTES] : s_data;
  end

  wire beat_clk;
  packet_buffer_gate beat_gate (.clk(wclk), .enable(takes || wrst), .gated(beat_clk));

  always_ff @(posedge beat_clk) begin
    first_q    <= s_last || wrst;
    offset_q   <= start[SIZE-1:0] & ~SIZE'(IN_BYTES - 1)
                | (SIZE'(s_count) - 1'b1) & SIZE'(IN_BYTES - 1);
    urgent_q   <= is_urgent;
    too_long_q <= too_long;
    no_room_q  <= no_room;
    bad_q      <= s_bad;
    place_q    <= wrst ? '0 : opens ? after(place) : place_q;
    word_q     <= ram_waddr;
    partial_q  <= ram_wdata;
  end

  // `stores_q` is high in a reset, which clears the ends of both classes.
  always_ff @(posedge wclk) begin
    wrst_q     <= wrst;
    fate_valid <= takes && s_last && !wrst;
    stores_q   <= (takes && s_last && !drops) || wrst;
  end

  // Freed words are looked for only when the known ones run out.
  wire refill_clk;
  packet_buffer_gate refill_gate (.clk(wclk), .enable(!two_free || wrst_q), .gated(refill_clk));

  always_ff @(posedge refill_clk) freed_seen_q <= freed_q;

  // The latches are open in the second half of a cycle.
  wire store_pulse = !wclk && stores_q;
  wire normal_open = store_pulse && (wrst_q || !urgent_q);
  wire urgent_open = store_pulse && (wrst_q || urgent_q);

  always_latch if (normal_open) normal_end = place_q;
  always_latch if (urgent_open) urgent_end = place_q;

  // ---------------------------------------------------------------- What is known of each word
  wire [WORDS-1:0]      urgent, in_place;
  wire [WORDS*SIZE-1:0] last_offsets;
  wire [ADDR-1:0]       wanted_place;

  for (genvar i = 0; i < WORDS; i++) begin : words
    logic [ADDR-1:0] its_place;
    logic [SIZE-1:0] last_offset;
    logic            its_class, toggle, own_q;

    wire opening  = !wclk && lowest[i];
    wire storing  = store_pulse && own_q;
    wire own_clk  = wclk || !(own_q || lowest[i] || wrst_q);
    wire mark_clk = wclk || !((stores_q && own_q) || wrst_q);

    always_latch if (opening) its_place = place;
    always_latch if (storing) {its_class, last_offset} = {urgent_q, offset_q};

    always_ff @(posedge mark_clk) toggle <= !(toggle || wrst_q);
    always_ff @(posedge own_clk)
      own_q <= !wrst_q && !drops && (lowest[i] ? s_valid && opens : !stores_q);

    assign own[i]                       = own_q;
    assign stored[i]                    = toggle;
    assign urgent[i]                    = its_class;
    assign in_place[i]                  = its_place == wanted_place;
    assign last_offsets[i*SIZE +: SIZE] = last_offset;
  end

  // ---------------------------------------------------------------- Reading
  logic [WORDS-1:0] seen_q;    // `stored`, synchronised
  wire  [WORDS-1:0] passed_d;  // follows `seen_q` as each word is offered
  logic [ADDR-1:0]  next_q;    // the word that was asked for at the last edge
  logic [ADDR-1:0]  index_q;   // its number in its packet
  logic [ADDR-1:0]  normal_place_q, urgent_place_q, first_place_q;
  logic [SIZE-1:0]  last_offset_q, next_last_offset;
  logic [LANE-1:0]  lane_q;
  logic [BITS:0]    held_q;
  logic [1:0]       phase_q;
  logic             next_valid_q, next_urgent_q, loaded_q, retried_q, rrst_q;
  logic             locked_q;  // the packet has more words to come

  wire [LANE-1:0] out_lane = lane_q & ~LANE'(OUT_BYTES - 1);
  wire [LANE-1:0] end_lane = out_lane | LANE'(OUT_BYTES - 1);

  wire gives     = m_valid && m_ready;
  wire retries   = gives && m_retry;
  wire word_done = gives && (m_last || end_lane == '1);
  wire loads     = next_valid_q && (!m_valid || word_done) && !retries;

  wire [WORDS-1:0] is_next, passed;

  for (genvar i = 0; i < WORDS; i++) begin : marks
    logic passed_q;

    wire passed_clk = rclk || !(is_next[i] || retried_q || rrst_q);

    assign is_next[i]  = next_q == ADDR'(i);
    assign passed[i]   = passed_q;
    assign passed_d[i] = !rrst_q
                         && (retried_q ? freed_q[i] : loads && is_next[i] ? seen_q[i] : passed_q);

    always_ff @(posedge passed_clk) passed_q <= passed_d[i];
  end

  always @* begin
    next_last_offset = '0;
    for (int i = 0; i < WORDS; i++)
      next_last_offset = next_last_offset | last_offsets[i*SIZE +: SIZE] & {SIZE{is_next[i]}};
  end

  wire ends     = index_q == next_last_offset[LANE +: ADDR];
  wire locked_d = !rrst_q && (retried_q || (loads ? !ends : locked_q));

  wire [WORDS-1:0] waiting = seen_q ^ passed_d;

  // A class's place stands still while the other is served.
  wire [ADDR-1:0] next_place = next_urgent_q ? urgent_place_q : normal_place_q;
  wire [ADDR-1:0] new_place  = rrst_q ? '0 : retried_q ? first_place_q : after(next_place);
  wire normal_moves = rrst_q || (retried_q ? !m_urgent : loads && !next_urgent_q);
  wire urgent_moves = rrst_q || (retried_q ? m_urgent : loads && next_urgent_q);

  wire wants_urgent = retried_q ? m_urgent : locked_d ? next_urgent_q : (waiting & urgent) != '0;
  wire [WORDS-1:0] found = waiting & in_place & (wants_urgent ? urgent : ~urgent);

  assign wanted_place = (wants_urgent ? urgent_moves : normal_moves) ? new_place
                      : wants_urgent ? urgent_place_q : normal_place_q;
  assign ram_re       = 1'b1;
  assign ram_raddr    = index_of(found);

  always_ff @(posedge rclk) begin
    rrst_q         <= rrst;
    retried_q      <= retries && !rrst;
    phase_q        <= rrst ? 2'b00 : {phase_q[0], phase_q == 2'b00};
    locked_q       <= locked_d;
    next_q         <= ram_raddr;
    next_valid_q   <= found != '0 && !retries && !rrst && !rrst_q;
    next_urgent_q  <= wants_urgent;
    loaded_q       <= loads;
    m_valid        <= !rrst && (loads || (m_valid && !word_done && !retries));
    lane_q         <= loads ? '0 : gives ? end_lane + 1'b1 : lane_q;
  end

  wire sample_clk, normal_clk, urgent_clk, word_clk, first_clk, finish_clk, stall_clk;
  packet_buffer_gate sample_gate (.clk(rclk), .enable(phase_q == 2'b00), .gated(sample_clk));
  packet_buffer_gate normal_gate (.clk(rclk), .enable(normal_moves), .gated(normal_clk));
  packet_buffer_gate urgent_gate (.clk(rclk), .enable(urgent_moves), .gated(urgent_clk));
  packet_buffer_gate stall_gate (.clk(rclk), .enable(loaded_q && !word_done), .gated(stall_clk));
  packet_buffer_gate word_gate (.clk(rclk), .enable(loads || retries || rrst), .gated(word_clk));
  packet_buffer_gate first_gate (.clk(rclk), .enable(loads && index_q == '0), .gated(first_clk));
  packet_buffer_gate finish_gate (
    .clk(rclk), .enable((gives && m_last && !m_retry) || rrst), .gated(finish_clk)
  );

  always_ff @(posedge word_clk) index_q <= loads && !ends && !rrst ? index_q + 1'b1 : '0;
  always_ff @(posedge finish_clk) freed_q <= passed;
  always_ff @(posedge normal_clk) normal_place_q <= new_place;
  always_ff @(posedge urgent_clk) urgent_place_q <= new_place;
  always_ff @(posedge stall_clk) held_q <= {ram_rerror, ram_rdata};

  // Every third edge is soon enough for the rule on priority.
  always_ff @(posedge sample_clk) seen_q <= stored;

  always_ff @(posedge first_clk) begin
    first_place_q <= next_place;
    last_offset_q <= next_last_offset;
    m_urgent      <= next_urgent_q;
  end

  wire [BITS:0] word = loaded_q ? {ram_rerror, ram_rdata} : held_q;

  assign m_error  = word[BITS];
  assign m_data   = word[{out_lane, 3'd0} +: 8*OUT_BYTES];
  assign m_last   = !locked_q && end_lane == (last_offset_q[LANE-1:0] | LANE'(OUT_BYTES - 1));
  assign m_count  = m_last ? (4'(last_offset_q) & 4'(OUT_BYTES - 1)) + 4'd1 : 4'(OUT_BYTES);
  assign m_length = 16'(last_offset_q) + 16'd1;
endmodule

module packet_buffer_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
