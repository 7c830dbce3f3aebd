// No lists: each word has latches for its class, its place in that class's order, and its packet's
// length, and the reader searches them for the next place. Both RAM ports run in every cycle: the
// writer overwrites a free word, and the reader rereads the word after the one on offer, so one
// word of latches is all the buffering. The price is a long path from `m_ready` to `ram_raddr`,
// and synchronisers of one flop, which have only the cycle's slack to settle in.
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
  localparam int TAP  = ADDR == 5 ? 2 : ADDR - 2;

  // Places are counted by a shift register that passes through all its states.
  function automatic logic [ADDR-1:0] after(input logic [ADDR-1:0] place);
    if (ADDR > 7) after = place + 1'b1;
    else after = {place[ADDR-2:0], place[ADDR-1] ^ place[TAP] ^ (place[ADDR-2:0] == '0)};
  endfunction

  function automatic logic [ADDR-1:0] index_of(input logic [WORDS-1:0] one_hot);
    index_of = '0;
    for (int i = 0; i < WORDS; i++) index_of = index_of | (ADDR'(i) & {ADDR{one_hot[i]}});
  endfunction

  // A word belongs to the reader while these two toggles differ.
  wire  [WORDS-1:0] stored;
  logic [WORDS-1:0] freed_q;

  // ---------------------------------------------------------------- Writing
  logic [WORDS-1:0] own_q;     // the words of the packet being written
  logic [WORDS-1:0] busy_q;    // the reader's words, synchronised
  logic [WORDS-1:0] lowest;
  logic [SIZE-1:0]  offset_q;  // of the last byte that was taken
  logic [ADDR-1:0]  place_q, word_q, normal_end, urgent_end;
  logic [BITS-1:0]  partial_q;
  logic             first_q, urgent_q, too_long_q, no_room_q, bad_q, wrst_q, any_free;

  wire [WORDS-1:0] free = ~(own_q | busy_q);

  always @* begin
    any_free = 1'b0;
    for (int i = 0; i < WORDS; i++) begin
      lowest[i] = free[i] && !any_free;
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

  assign s_ready   = DROP_WHEN_FULL != 0 || too_long || !blocked;
  assign fate      = bad_q ? 2'd1 : too_long_q ? 2'd2 : no_room_q ? 2'd3 : 2'd0;
  assign ram_we    = !blocked && !no_room && (opens || !too_long);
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

  // A reset stores a packet that owns every word, with toggles and places of zero.
  always_ff @(posedge wclk) begin
    wrst_q     <= wrst;
    fate_valid <= takes && s_last && !wrst;
    stores_q   <= (takes && s_last && !drops) || wrst;
    busy_q     <= stored ^ freed_q;
    own_q      <= own_q & {WORDS{!stores_q && !drops}}
                | lowest & {WORDS{s_valid && opens && !drops}} | {WORDS{wrst}};
  end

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
    logic            its_class, toggle;

    wire opening = !wclk && lowest[i];
    wire storing = store_pulse && own_q[i];

    always_latch if (opening) its_place = place;
    always_latch
      if (storing) begin
        its_class   = urgent_q;
        last_offset = offset_q;
        toggle      = !(freed_q[i] || wrst_q);
      end

    assign stored[i]                    = toggle;
    assign urgent[i]                    = its_class;
    assign in_place[i]                  = its_place == wanted_place;
    assign last_offsets[i*SIZE +: SIZE] = last_offset;
  end

  // ---------------------------------------------------------------- Reading
  logic [WORDS-1:0] seen_q;    // `stored`, synchronised
  logic [WORDS-1:0] passed_q;  // follows `seen_q` as each word is offered
  logic [ADDR-1:0]  next_q;    // the word that was asked for at the last edge
  logic [ADDR-1:0]  index_q;   // its number in its packet
  logic [ADDR-1:0]  normal_place_q, urgent_place_q, first_place_q;
  logic [SIZE-1:0]  last_offset_q, next_last_offset;
  logic [LANE-1:0]  lane_q;
  logic [BITS-1:0]  word;
  logic             next_valid_q, next_urgent_q, loaded_q;
  logic             locked_q;  // the packet has more words to come

  wire [LANE-1:0] out_lane = lane_q & ~LANE'(OUT_BYTES - 1);
  wire [LANE-1:0] end_lane = out_lane | LANE'(OUT_BYTES - 1);

  wire gives     = m_valid && m_ready;
  wire retries   = gives && m_retry;
  wire word_done = gives && (m_last || end_lane == '1);
  wire loads     = next_valid_q && (!m_valid || word_done) && !retries && !rrst;

  wire [WORDS-1:0] loading;

  for (genvar i = 0; i < WORDS; i++) begin : decode
    assign loading[i] = loads && next_q == ADDR'(i);
  end

  always @* begin
    next_last_offset = '0;
    for (int i = 0; i < WORDS; i++)
      next_last_offset = next_last_offset | last_offsets[i*SIZE +: SIZE] & {SIZE{loading[i]}};
  end

  wire ends     = index_q == next_last_offset[LANE +: ADDR];
  wire locked_d = !rrst && (retries || (loads ? !ends : locked_q));

  wire [WORDS-1:0] passed_d = seen_q & loading | freed_q & {WORDS{retries && !rrst}}
                            | passed_q & ~loading & {WORDS{!retries && !rrst}};
  wire [WORDS-1:0] waiting  = seen_q ^ passed_d;

  wire [ADDR-1:0] normal_place_d = rrst ? '0 : retries && !m_urgent ? first_place_q
                                 : loads && !next_urgent_q ? after(normal_place_q) : normal_place_q;
  wire [ADDR-1:0] urgent_place_d = rrst ? '0 : retries && m_urgent ? first_place_q
                                 : loads && next_urgent_q ? after(urgent_place_q) : urgent_place_q;

  wire wants_urgent = retries ? m_urgent : locked_d ? next_urgent_q : (waiting & urgent) != '0;
  wire [WORDS-1:0] found = waiting & in_place & (wants_urgent ? urgent : ~urgent);

  assign wanted_place = wants_urgent ? urgent_place_d : normal_place_d;
  assign ram_re       = 1'b1;
  assign ram_raddr    = index_of(found);

  always_ff @(posedge rclk) begin
    seen_q         <= stored;
    passed_q       <= passed_d;
    locked_q       <= locked_d;
    normal_place_q <= normal_place_d;
    urgent_place_q <= urgent_place_d;
    next_q         <= ram_raddr;
    next_valid_q   <= found != '0 && !rrst;
    next_urgent_q  <= wants_urgent;
    loaded_q       <= loads;
    m_valid        <= loads || (m_valid && !word_done && !retries && !rrst);
    lane_q         <= loads ? '0 : gives ? end_lane + 1'b1 : lane_q;
  end

  wire word_clk, first_clk, finish_clk;
  packet_buffer_gate word_gate (.clk(rclk), .enable(loads || retries || rrst), .gated(word_clk));
  packet_buffer_gate first_gate (.clk(rclk), .enable(loads && index_q == '0), .gated(first_clk));
  packet_buffer_gate finish_gate (
    .clk(rclk), .enable((gives && m_last && !m_retry) || rrst), .gated(finish_clk)
  );

  always_ff @(posedge word_clk) index_q <= loads && !ends ? index_q + 1'b1 : '0;
  always_ff @(posedge finish_clk) freed_q <= passed_q;

  always_ff @(posedge first_clk) begin
    first_place_q <= next_urgent_q ? urgent_place_q : normal_place_q;
    last_offset_q <= next_last_offset;
    m_urgent      <= next_urgent_q;
  end

  wire word_open = !rclk && loaded_q;

  always_latch if (word_open) {m_error, word} = {ram_rerror, ram_rdata};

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
