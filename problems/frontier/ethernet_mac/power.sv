// One shallow CRC network in each direction sees whole words only. A frame's last word goes to a register of
// its own, so the logic for a part of a word works once a frame. Received words stay in place in a ring, and
// reach a ready reader without touching the buffer. Nearly every flop has a clock gate. The price is area.
module ethernet_mac (
  input  logic [47:0]  address,
  input  logic [10:0]  max_length,

  input  logic         tx_clk,
  input  logic         tx_rst,
  input  logic         s_tvalid,
  output logic         s_tready,
  input  logic [63:0]  s_tdata,
  input  logic [7:0]   s_tkeep,
  input  logic         s_tlast,
  input  logic         s_error,
  input  logic         s_tag,
  input  logic [15:0]  s_tci,
  input  logic         pause_valid,
  output logic         pause_ready,
  input  logic [15:0]  pause_quanta,
  output logic         paused,
  output logic [63:0]  xgmii_txd,
  output logic [7:0]   xgmii_txc,

  input  logic         rx_clk,
  input  logic         rx_rst,
  input  logic [63:0]  xgmii_rxd,
  input  logic [7:0]   xgmii_rxc,
  output logic         m_tvalid,
  input  logic         m_tready,
  output logic [63:0]  m_tdata,
  output logic [7:0]   m_tkeep,
  output logic         m_tlast,
  output logic [2:0]   m_status,
  output logic         m_tagged,
  output logic [15:0]  m_tci,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  // In the order of the line, with the first byte lowest.
  wire [47:0] station = {address[7:0], address[15:8], address[23:16],
                         address[31:24], address[39:32], address[47:40]};

  logic        pause_toggle, pausing, in_data_frame;
  logic [15:0] quanta;
  logic        push, ends, faulty, crowded;
  logic [87:0] received, offered;
  logic [2:0]  last_lane;

  ethernet_mac_transmitter transmitter (
    .clk(tx_clk), .rst(tx_rst), .station, .pausing, .in_data_frame,
    .s_tvalid, .s_tready, .s_tdata, .s_tkeep, .s_tlast, .s_error, .s_tag, .s_tci,
    .pause_valid, .pause_ready, .pause_quanta, .txd(xgmii_txd), .txc(xgmii_txc)
  );

  ethernet_mac_pause_timer timer (
    .clk(tx_clk), .rst(tx_rst), .pause_toggle, .quanta, .in_data_frame, .pausing, .paused
  );

  ethernet_mac_receiver receiver (
    .clk(rx_clk), .rst(rx_rst), .station, .max_length, .rxd(xgmii_rxd), .rxc(xgmii_rxc),
    .crowded, .push, .ends, .faulty, .beat(received), .pause_toggle, .quanta
  );

  ethernet_mac_buffer buffer (
    .clk(rx_clk), .rst(rx_rst), .push, .ends, .faulty, .in(received), .crowded,
    .valid(m_tvalid), .ready(m_tready), .out(offered),
    .ram_en, .ram_we, .ram_addr, .ram_wdata, .ram_rdata
  );

  assign {m_tagged, m_tci, m_status, m_tlast, last_lane, m_tdata} = offered;
  assign m_tkeep = 8'hff >> ~last_lane;
endmodule

module ethernet_mac_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule

// Takes `d` at an enabled edge, through a clock gate.
module ethernet_mac_register #(parameter int BITS = 1) (
  input  logic            clk,
  input  logic            enable,
  input  logic [BITS-1:0] d,
  output logic [BITS-1:0] q
);
  logic gated;

  ethernet_mac_clock_gate gate (.clk, .enable, .gated);

  always_ff @(posedge gated) q <= d;
endmodule

// Advances a CRC of zero by 64 bits. Each bit of the result is a balanced tree over each half of the word. The
// trees all take their leaves in one order, which puts alike columns together, so they share their lower levels.
// Any order of each half gives the same result. This one was searched for the fewest gates.
module ethernet_mac_crc (
  input  logic [63:0] word,
  output logic [31:0] crc
);
  localparam logic [319:0] ORDER = {
    5'd6, 5'd9, 5'd25, 5'd14, 5'd26, 5'd17, 5'd30, 5'd7, 5'd1, 5'd3, 5'd23, 5'd28, 5'd10, 5'd11, 5'd29, 5'd16,
    5'd31, 5'd15, 5'd27, 5'd19, 5'd22, 5'd4, 5'd0, 5'd5, 5'd12, 5'd21, 5'd2, 5'd20, 5'd18, 5'd24, 5'd13, 5'd8,
    5'd8, 5'd2, 5'd3, 5'd1, 5'd16, 5'd19, 5'd25, 5'd6, 5'd5, 5'd31, 5'd27, 5'd15, 5'd10, 5'd29, 5'd26, 5'd20,
    5'd0, 5'd13, 5'd24, 5'd23, 5'd4, 5'd14, 5'd18, 5'd17, 5'd9, 5'd30, 5'd21, 5'd11, 5'd7, 5'd12, 5'd28, 5'd22
  };

  function automatic int source(input int leaf);
    source = leaf / 32 * 32 + ORDER[5*leaf +: 5];
  endfunction

  // The bits of the result that a bit of the word reaches.
  function automatic logic [31:0] column(input int at);
    column = 32'd1;
    for (int step = at; step < 64; step = step + 1) column = (column >> 1) ^ (column[0] ? 32'hedb88320 : 32'd0);
  endfunction

  for (genvar n = 127; n > 0; n--) begin : node
    logic [31:0] sum;

    if (n >= 64) begin : leaf
      localparam int          AT     = source(n - 64);
      localparam logic [31:0] COLUMN = column(AT);

      assign sum = word[AT] ? COLUMN : 32'd0;
    end else begin : branch
      assign sum = node[2*n].sum ^ node[2*n+1].sum;
    end
  end

  assign crc = node[1].sum;
endmodule

// The FCS in its lanes, after the `filled` bytes of a word to which the CRC so far has been added. Past
// the frame's last byte, the quotient times the polynomial is the remainder.
module ethernet_mac_fcs (
  input  logic [55:0] sum,
  input  logic [6:0]  filled,
  output logic [87:0] fcs
);
  function automatic logic [55:0] reciprocal(input logic [31:0] polynomial);
    logic [31:0] crc;
    crc = 32'd1;
    for (int at = 55; at >= 0; at = at - 1) begin
      reciprocal[at] = crc[0];
      crc = (crc >> 1) ^ (crc[0] ? polynomial : 32'd0);
    end
  endfunction

  localparam logic [55:0] RECIPROCAL = reciprocal(32'hedb88320);

  logic [55:0] quotient;

  for (genvar n = 0; n < 56; n++) begin : quotient_bit
    assign quotient[n] = filled[n / 8] && ^(sum & (RECIPROCAL >> (55 - n)));
  end

  // The polynomial's 14 terms take 9 XORs, with two shared partial sums.
  wire [87:0] single = {quotient, 32'd0};
  wire [87:0] pair   = single ^ single >> 1;
  wire [87:0] quad   = pair ^ pair >> 3;

  assign fcs = ~((quad >> 1 ^ quad >> 7) ^ ((single ^ single >> 12) ^ (single >> 16 ^ single >> 26))
                 ^ (pair >> 22 ^ {56'd0, sum[31:0]}));
endmodule

// Words are built in their place on the line. A start in lane 4 and a tag each delay the bytes by half
// a word. Both together make a whole word, for which the stream waits, so one carry serves both.
module ethernet_mac_transmitter (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic        pausing,        // `paused` will be high in the next cycle
  output logic        in_data_frame,  // the next word has part of a data frame, after its /S/
  input  logic        s_tvalid,
  output logic        s_tready,
  input  logic [63:0] s_tdata,
  input  logic [7:0]  s_tkeep,
  input  logic        s_tlast,
  input  logic        s_error,
  input  logic        s_tag,
  input  logic [15:0] s_tci,
  input  logic        pause_valid,
  output logic        pause_ready,
  input  logic [15:0] pause_quanta,
  output logic [63:0] txd,
  output logic [7:0]  txc
);
  localparam logic [63:0] PREAMBLE  = 64'hd5555555555555fb;
  localparam logic [31:0] LANE4_CRC = 32'h9226f562;  // four zero bytes turn it into all ones

  // ---------------------------------------------------------------- Starting a frame
  logic       open_q;      // a frame may start in the word being built
  logic       half_q;      // but only in lane 4
  logic       soon_q;      // one may start in the next
  logic [1:0] deficit_q;   // what the deficit will be, if a frame starts at the first chance
  logic       takes_q;     // this word takes a beat
  logic       resumes_q;   // the stream waits for a tag, and has more beats
  logic       dropping_q;  // the rest of a frame, after an underrun
  logic       lane4_q, is_pause_q, tag_q, error_q;
  logic       shifted_q, tag_high_q, tag_low_q, start0_q, start4_q, preamble_q;
  logic [3:0] word_q;      // counts the frame's words, and stays at 8 after them and between frames
  logic [2:0] header_q;    // one-hot: the first words of a pause frame
  logic [7:0] filled_q;    // the lanes of the word on the line that come before the FCS
  logic [4:0] earlier_q;   // the upper lanes of the word before it

  wire word0        = start0_q || start4_q;
  wire word1        = word_q == 4'd1;
  wire starts_pause = open_q && pause_valid;
  wire starts_data  = open_q && !pause_valid && s_tvalid && !dropping_q && !pausing;
  wire starts       = starts_pause || starts_data;
  wire continues    = takes_q && s_tvalid && !s_tlast;
  wire waits        = word1 && tag_q && lane4_q;

  // The FCS and a gap of 12 are two words, so the next start is `owed` / 4 half words into the next word.
  wire       closes = earlier_q[4] && !filled_q[7];
  wire [7:0] stop   = {filled_q[6:0], 1'b1} & ~filled_q;
  wire [2:0] count  = {filled_q[3], |(stop & 8'hcc), |(stop & 8'haa)};
  wire [3:0] owed   = {1'b0, count} + {2'd0, deficit_q};

  assign s_tready      = takes_q || dropping_q;
  assign pause_ready   = header_q[2];
  assign in_data_frame = !is_pause_q && (word0 || filled_q[3]);

  // ---------------------------------------------------------------- Tag and padding
  logic [15:0] tci_q;
  logic [31:0] carry_q;
  logic [3:0]  carry_keep_q;
  logic [63:0] kept;

  ethernet_mac_register #(19) frame_register (
    .clk, .enable(open_q), .d({half_q, pause_valid, s_tag && !pause_valid, s_tci}),
    .q({lane4_q, is_pause_q, tag_q, tci_q})
  );

  wire [7:0] keep = takes_q && s_tvalid ? s_tkeep : 8'd0;

  assign kept = s_tdata & {{8{keep[7]}}, {8{keep[6]}}, {8{keep[5]}}, {8{keep[4]}},
                           {8{keep[3]}}, {8{keep[2]}}, {8{keep[1]}}, {8{keep[0]}}};

  wire [31:0] tag  = {tci_q[7:0], tci_q[15:8], 16'h0081};
  wire [63:0] beat = kept
                   | (header_q[0] ? {station[15:0], 48'h010000c28001} : 64'd0)
                   | (header_q[1] ? {32'h01000888, station[47:16]} : 64'd0)
                   | (header_q[2] ? {48'd0, pause_quanta[7:0], pause_quanta[15:8]} : 64'd0);

  // `beat` is zero with `tag_low_q`. The carry is zero between frames.
  wire [31:0] low    = (shifted_q ? carry_q : beat[31:0]) | (tag_low_q ? tag : 32'd0);
  wire [31:0] high   = (shifted_q ? beat[31:0] : tag_high_q ? tag : beat[63:32])
                     | (tag_low_q ? carry_q : 32'd0);

  wire [7:0] padding = {{4{!word_q[3] && (lane4_q || word_q[2:0] != 3'd7)}}, {4{!word_q[3]}}};
  wire [7:0] filled  = padding | (shifted_q ? {keep[3:0], carry_keep_q} : keep);

  ethernet_mac_register #(36) carry_register (
    .clk, .enable(shifted_q || tag_high_q || tag_low_q || rst), .d({keep[7:4], beat[63:32]}),
    .q({carry_keep_q, carry_q})
  );
  ethernet_mac_register #(4) word_register (
    .clk, .enable(!word_q[3] || starts || rst), .d(rst ? 4'd8 : starts ? 4'd0 : word_q + 4'd1), .q(word_q)
  );

  // No control changes in the middle of a frame, and some only for pause frames and underruns.
  logic edge_clk, rare_clk;

  ethernet_mac_clock_gate edge_gate (.clk, .enable(!continues || word_q < 4'd3 || rst), .gated(edge_clk));
  ethernet_mac_clock_gate rare_gate (
    .clk, .enable(starts_pause || header_q != 3'd0 || takes_q && !s_tvalid || dropping_q || rst), .gated(rare_clk)
  );

  always_ff @(posedge edge_clk) begin
    open_q     <= closes ? !owed[3] : soon_q || open_q && !starts;
    half_q     <= closes && owed[2];
    soon_q     <= closes && owed[3];
    deficit_q  <= closes ? owed[1:0] : open_q && !starts ? 2'd0 : deficit_q;
    takes_q    <= starts_data || continues && !waits || resumes_q;
    resumes_q  <= continues && waits;
    error_q    <= takes_q ? !s_tvalid || s_tlast && s_error : error_q && !open_q;
    shifted_q  <= open_q ? half_q : shifted_q != (word1 && tag_q);
    tag_high_q <= start0_q && tag_q;
    tag_low_q  <= waits;
    start0_q   <= starts && !half_q;
    start4_q   <= starts && half_q;
    preamble_q <= start4_q;
    filled_q   <= filled;
    earlier_q  <= filled_q[7:3];
    if (rst) begin
      open_q <= 1'b1;
      {half_q, soon_q, deficit_q, takes_q, resumes_q} <= '0;
      {shifted_q, tag_high_q, tag_low_q, start0_q, start4_q, filled_q, earlier_q} <= '0;
    end
  end

  always_ff @(posedge rare_clk) begin
    dropping_q <= takes_q && !s_tvalid || dropping_q && !(s_tvalid && s_tlast);
    header_q   <= {header_q[1:0], starts_pause};
    if (rst) {dropping_q, header_q} <= '0;
  end

  // ---------------------------------------------------------------- The CRC
  logic [63:0] body_q;
  logic [31:0] sum_q;  // the lower half of a whole word, plus the CRC so far
  logic [31:0] crc;
  logic [55:0] last_sum_q;
  logic [6:0]  last_filled_q;
  logic [87:0] fcs;

  wire [31:0] sum = low ^ (word0 ? (start0_q ? 32'hffffffff : LANE4_CRC) : crc);

  ethernet_mac_register #(64) body_register (.clk, .enable(!open_q || rst), .d({high, low}), .q(body_q));
  ethernet_mac_register #(32) sum_register (.clk, .enable(filled[7]), .d(sum), .q(sum_q));
  ethernet_mac_register #(63) last_register (
    .clk, .enable(filled_q[7] && !filled[7]), .d({filled[6:0], high[23:0], sum}), .q({last_filled_q, last_sum_q})
  );

  ethernet_mac_crc whole_word (.word({body_q[63:32], sum_q}), .crc);
  ethernet_mac_fcs last_word (.sum(last_sum_q), .filled(last_filled_q), .fcs);

  // ---------------------------------------------------------------- The line
  wire [12:0] history   = {filled_q, earlier_q};
  wire [7:0]  in_fcs    = history[8:1] & ~filled_q;
  wire [7:0]  terminate = history[7:0] & ~history[8:1];
  wire [7:0]  idle      = ~(filled_q | history[7:0] | history[8:1] | {{4{start0_q || start4_q}}, {4{start0_q}}});
  wire [63:0] opening   = (start0_q ? PREAMBLE : 64'd0)
                        | {start4_q ? PREAMBLE[31:0] : 32'd0, preamble_q ? PREAMBLE[63:32] : 32'd0};
  wire [7:0]  spoilt    = error_q ? in_fcs : 8'd0;

  function automatic logic [63:0] in_lanes(input logic [7:0] lanes, input logic [7:0] character);
    for (int lane = 0; lane < 8; lane++) in_lanes[8*lane +: 8] = lanes[lane] ? character : 8'd0;
  endfunction

  wire [7:0] sound = in_fcs & ~spoilt;

  assign txc = idle | terminate | spoilt | {3'd0, start4_q, 3'd0, start0_q};
  assign txd = body_q | (opening | in_lanes(idle, 8'h07) | in_lanes(terminate, 8'hfd) | in_lanes(spoilt, 8'hfe)
                         | in_lanes(sound & {5'h1f, {3{earlier_q[4]}}}, 8'hff) & fcs[63:0]
                         | in_lanes(sound & {5'h00, {3{!earlier_q[4]}}}, 8'hff) & {40'd0, fcs[87:64]});
endmodule

// Runs one cycle ahead of the line. `quanta` is steady for nine cycles of the other clock after each
// toggle, so it needs no synchroniser.
module ethernet_mac_pause_timer (
  input  logic        clk,
  input  logic        rst,
  input  logic        pause_toggle,
  input  logic [15:0] quanta,
  input  logic        in_data_frame,
  output logic        pausing,
  output logic        paused
);
  logic [1:0]  toggle_q;
  logic        seen_q, timer_clk;
  logic [18:0] timer_q;  // means nothing unless `pausing` is high

  wire loads = toggle_q[1] != seen_q;

  ethernet_mac_clock_gate gate (.clk, .enable(loads || pausing || paused || rst), .gated(timer_clk));

  always_ff @(posedge clk) toggle_q <= rst ? 2'd0 : {toggle_q[0], pause_toggle};

  always_ff @(posedge timer_clk) begin
    seen_q  <= toggle_q[1];
    timer_q <= loads ? {quanta, 3'd0} : timer_q - 19'(!in_data_frame);
    pausing <= loads ? quanta != 16'd0 : pausing && (in_data_frame || timer_q[18:1] != 18'd0);
    paused  <= pausing;
    if (rst) {seen_q, pausing, paused} <= '0;
  end
endmodule

// Each beat is pushed in the cycle after it arrives. Frames are at least one cycle apart.
module ethernet_mac_receiver (
  input  logic        clk,
  input  logic        rst,
  input  logic [47:0] station,
  input  logic [10:0] max_length,
  input  logic [63:0] rxd,
  input  logic [7:0]  rxc,
  input  logic        crowded,
  output logic        push,
  output logic        ends,
  output logic        faulty,
  output logic [87:0] beat,
  output logic        pause_toggle,
  output logic [15:0] quanta
);
  localparam logic [47:0] PAUSE_GROUP = 48'h010000c28001;

  // The CRC here lags by four bytes, so a word's upper half is just added to it.
  localparam logic [31:0] LANE0_CRC = 32'h9226f562;  // four zero bytes turn it into all ones
  localparam logic [31:0] LANE4_CRC = 32'hefe4d0af;  // and eight turn this one
  // By the lane of the end: what a good frame leaves, with zeros in the rest of that word.
  localparam logic [255:0] RESIDUES = {
    32'h2dfd1072, 32'hbe26ed00, 32'h00be26ed, 32'hdebb20e3,
    32'h39dd08e2, 32'h4e3d5e5c, 32'h62932081, 32'h9add2096
  };

  // ---------------------------------------------------------------- Framing
  logic [2:0] word_q;    // one-hot: `rxd` is one of a frame's first three words
  logic       inside_q;  // it is a later one
  logic       lane4_q;
  logic [2:0] last_q;    // bit n: the last beat is pushed n cycles from now
  logic [7:0] clear;     // no control character up to this lane
  logic [7:0] is_terminate;

  for (genvar lane = 0; lane < 8; lane++) begin : scan
    assign clear[lane]        = ~|rxc[lane:0];
    assign is_terminate[lane] = (rxc[lane] ? rxd[8*lane +: 8] : 8'd0) == 8'hfd;
  end

  wire [7:0] stop  = rxc & {clear[6:0], 1'b1};
  wire [2:0] count = {|(stop & 8'hf0), |(stop & 8'hcc), |(stop & 8'haa)};

  wire start0   = rxc[0] && rxd[7:0] == 8'hfb;
  wire start4   = rxc[4] && rxd[39:32] == 8'hfb;
  wire starts   = start0 || start4;
  wire accepts  = word_q[2] && (lane4_q ? clear[7] : clear[3]);  // the frame has 20 bytes
  wire in_frame = accepts || inside_q;
  wire finishes = in_frame && !clear[7];

  // ---------------------------------------------------------------- The header
  logic        tagged_q, control_q;
  logic [15:0] tci_q;

  wire        type_high = word_q[1] && !lane4_q;
  wire        type_low  = word_q[2] && lane4_q;
  wire [31:0] fields    = (type_high ? rxd[63:32] : 32'd0) | (type_low ? rxd[31:0] : 32'd0);  // bytes 12 to 15

  ethernet_mac_register #(18) header_register (
    .clk, .enable(type_high || type_low),
    .d({fields[15:0] == 16'h0081, fields == 32'h01000888, fields[23:16], fields[31:24]}),
    .q({tagged_q, control_q, tci_q})
  );

  // ---------------------------------------------------------------- The CRC and the end
  logic [31:0] crc_q, last_crc_q, advanced;
  logic [2:0]  count_q, end_lane_q;
  logic        bad_end_q;

  wire [7:0]  lanes = {clear[7:4], word_q[0] && lane4_q ? 4'd0 : clear[3:0]};
  wire [63:0] kept  = rxd & {{8{lanes[7]}}, {8{lanes[6]}}, {8{lanes[5]}}, {8{lanes[4]}},
                             {8{lanes[3]}}, {8{lanes[2]}}, {8{lanes[1]}}, {8{lanes[0]}}};
  wire [31:0] crc   = advanced ^ kept[63:32];

  // The last byte to deliver is 5 before the end, and a start in lane 4 and a tag each move it by 4.
  // In half words from two words ago, that is 2 + `later` - `offset`.
  wire [1:0] later  = {1'b0, count[2]} + {1'b0, count[1:0] != 2'd0};
  wire [1:0] offset = {lane4_q && tagged_q, lane4_q != tagged_q};
  wire [2:0] halves = 3'd2 + {1'b0, later} - {1'b0, offset};

  ethernet_mac_crc whole_word (.word({kept[31:0], crc_q}), .crc(advanced));

  ethernet_mac_register #(32) crc_register (
    .clk, .enable(clear[7] || starts), .d(starts ? (start0 ? LANE0_CRC : LANE4_CRC) : crc), .q(crc_q)
  );
  ethernet_mac_register #(39) end_register (
    .clk, .enable(finishes), .d({crc, count, halves[0], count[1:0] - 2'd1, ~|(stop & is_terminate)}),
    .q({last_crc_q, count_q, end_lane_q, bad_end_q})
  );

  // ---------------------------------------------------------------- The ring
  logic [191:0] ring_q;
  logic [2:0]   bank_q;         // one-hot: the word of the ring that is written next
  logic [5:0]   low_q, high_q;  // one-hot: the half words of the ring that make the beat
  logic         active_q, first_q, second_q, pause_q;
  logic [8:0]   beat_q;

  wire writes = word_q != 3'd0 || inside_q && clear[4];  // a shorter word has only FCS

  for (genvar bank = 0; bank < 3; bank++) begin : ring
    ethernet_mac_register #(64) word_register (
      .clk, .enable(writes && bank_q[bank]), .d(rxd), .q(ring_q[64*bank +: 64])
    );
  end

  function automatic logic [5:0] rotate(input logic [5:0] pointer, input int steps);
    rotate = pointer << steps | pointer >> (6 - steps);
  endfunction

  function automatic logic [31:0] pick(input logic [191:0] halves, input logic [5:0] pointer);
    pick = ({32{pointer[0]}} & halves[0 +: 32] | {32{pointer[1]}} & halves[32 +: 32])
         | ({32{pointer[2]}} & halves[64 +: 32] | {32{pointer[3]}} & halves[96 +: 32])
         | ({32{pointer[4]}} & halves[128 +: 32] | {32{pointer[5]}} & halves[160 +: 32]);
  endfunction

  wire [63:0] data   = {pick(ring_q, high_q), pick(ring_q, low_q)};
  wire [5:0]  oldest = {1'b0, bank_q[1], 1'b0, bank_q[0], 1'b0, bank_q[2]};
  wire [5:0]  origin = lane4_q ? rotate(oldest, 1) : oldest;
  wire        goes   = accepts || active_q && !last_q[0];

  // The pointers step over a tag, one after the other.
  wire [5:0] high_d = accepts ? rotate(origin, 1) : tagged_q && first_q ? rotate(high_q, 3) : rotate(high_q, 2);
  wire [5:0] low_d  = accepts ? origin : tagged_q && second_q ? rotate(low_q, 3) : rotate(low_q, 2);

  ethernet_mac_register #(15) beat_register (
    .clk, .enable(goes), .d({high_d, low_d, accepts ? 3'd0 : beat_q[2:0] + 3'd1}), .q({high_q, low_q, beat_q[2:0]})
  );
  ethernet_mac_register #(6) eights_register (
    .clk, .enable(accepts || active_q && beat_q[2:0] == 3'd7), .d(accepts ? 6'd0 : beat_q[8:3] + 6'd1),
    .q(beat_q[8:3])
  );

  // ---------------------------------------------------------------- The status
  wire [47:0] target   = control_q ? data[47:0] : 48'd0;
  wire        is_pause = first_q ? control_q && (target == PAUSE_GROUP || target == station) : pause_q;

  wire [11:0] length   = last_q[0] ? {beat_q, end_lane_q} : 12'd0;  // of what is delivered, less one
  wire        is_short = length < (tagged_q ? 12'd55 : 12'd59);
  wire        is_long  = length >= {1'b0, max_length - 11'd4};
  wire        bad_fcs  = last_crc_q != RESIDUES[32*count_q +: 32];
  wire        is_bad   = bad_end_q || bad_fcs || is_short || is_long;

  wire [2:0] status = crowded    ? 3'd1
                    : !last_q[0] ? 3'd0
                    : bad_end_q  ? 3'd2
                    : bad_fcs    ? 3'd3
                    : is_short   ? 3'd4
                    : is_long    ? 3'd5
                    :              3'd0;

  assign ends   = last_q[0] || crowded;
  assign faulty = is_bad || crowded;
  assign push   = active_q && !is_pause;
  assign beat   = {tagged_q, tci_q, status, ends, last_q[0] ? end_lane_q : 3'd7, data};

  // Control changes only at the two ends of a frame.
  logic        edge_clk;
  logic [15:0] candidate_q;

  ethernet_mac_clock_gate edge_gate (
    .clk, .enable(!inside_q || !clear[7] || first_q || second_q || crowded || rst), .gated(edge_clk)
  );

  always_ff @(posedge edge_clk) begin
    word_q   <= {clear[7] ? word_q[1:0] : 2'd0, starts};
    inside_q <= in_frame && clear[7];
    last_q   <= last_q >> 1 | (finishes ? 3'd1 << halves[2:1] : 3'd0);
    active_q <= goes && !(push && crowded);
    first_q  <= accepts;
    second_q <= first_q;
    pause_q  <= is_pause && active_q;
    if (starts) lane4_q <= start4;
    if (rst) {word_q, inside_q, last_q, active_q, first_q} <= '0;
  end

  wire obeys = active_q && pause_q && last_q[0] && !is_bad;

  ethernet_mac_register #(3) bank_register (
    .clk, .enable(writes || rst), .d(rst ? 3'd1 : {bank_q[1:0], bank_q[2]}), .q(bank_q)
  );
  ethernet_mac_register #(16) candidate_register (
    .clk, .enable(pause_q && beat_q == 9'd2), .d({target[7:0], target[15:8]}), .q(candidate_q)
  );
  ethernet_mac_register #(17) quanta_register (
    .clk, .enable(obeys || rst), .d({!pause_toggle && !rst, candidate_q}), .q({pause_toggle, quanta})
  );
endmodule

// A beat that is not taken at once is stored, and pairs of them make words. The two oldest words are in
// slots, and later ones in the RAM. A word is fetched when it becomes the second oldest. Writes come first,
// but never twice in a row, so at worst its even beat goes from the RAM straight to the output.
module ethernet_mac_buffer (
  input  logic         clk,
  input  logic         rst,
  input  logic         push,
  input  logic         ends,
  input  logic         faulty,
  input  logic [87:0]  in,
  output logic         crowded,
  output logic         valid,
  input  logic         ready,
  output logic [87:0]  out,
  output logic         ram_en,
  output logic         ram_we,
  output logic [4:0]   ram_addr,
  output logic [175:0] ram_wdata,
  input  logic [175:0] ram_rdata
);
  logic [6:0]   level_q;           // the beats that are stored
  logic [6:0]   whole_q;           // those of frames that have ended
  logic [5:0]   write_q, start_q;  // in beats; `start_q` is the incoming frame's first
  logic [4:0]   second_q;          // the second oldest word
  logic         odd_q;             // the oldest beat is the odd one of its word
  logic         ended_q, drops_q;  // a frame's last beat was just stored, and the frame is to be dropped
  logic         wanted_q, late_q;  // a fetch is due; the fetched word is already the oldest
  logic [1:0]   fetched_q;         // the slot that takes `ram_rdata`
  logic [87:0]  even_q;            // a beat that waits for its partner
  logic [87:0]  tail_q;            // a copy of it from the end of the newest whole frame
  logic [175:0] slot0_q, slot1_q;
  logic         busy_clk;

  wire empty  = level_q == 7'd0;
  wire keeps  = ended_q && !drops_q;
  wire holds  = drops_q ? whole_q != 7'd0 : !empty;
  wire stores = push && !(empty && ready);
  wire pop    = holds && ready;
  wire frees  = pop && odd_q;
  wire near   = level_q < (odd_q ? 7'd3 : 7'd4);  // the incoming beat's word has a slot
  wire reads  = wanted_q && !ram_we;

  wire [1:0]  filling = near ? 2'd1 << write_q[1] : 2'd0;
  wire [1:0]  fills   = stores && write_q[0] ? filling : 2'd0;
  wire [87:0] stored  = stores ? in : 88'd0;
  wire [6:0]  whole   = keeps ? level_q : whole_q;
  wire [6:0]  level_d = (drops_q ? whole_q : level_q) + 7'(stores) - 7'(pop);

  assign crowded   = level_q[6];
  assign valid     = holds || push;
  assign ram_we    = push && write_q[0] && !near;
  assign ram_en    = ram_we || wanted_q;
  assign ram_addr  = ram_we ? write_q[5:1] : second_q;
  assign ram_wdata = {stored, even_q};

  wire [175:0] oldest = second_q[0] ? slot0_q : slot1_q;
  wire [87:0]  held   = odd_q ? oldest[175:88] : level_q == 7'd1 ? even_q : late_q ? ram_rdata[87:0] : oldest[87:0];

  assign out = empty ? in : held;

  ethernet_mac_register #(88) even_register (
    .clk, .enable(stores && !write_q[0] || drops_q), .d(drops_q ? tail_q : stored), .q(even_q)
  );
  ethernet_mac_register #(94) tail_register (.clk, .enable(keeps), .d({write_q, even_q}), .q({start_q, tail_q}));
  ethernet_mac_register #(176) slot0_register (
    .clk, .enable(fills[0] || fetched_q[0]), .d(filling[0] ? ram_wdata : ram_rdata), .q(slot0_q)
  );
  ethernet_mac_register #(176) slot1_register (
    .clk, .enable(fills[1] || fetched_q[1]), .d(filling[1] ? ram_wdata : ram_rdata), .q(slot1_q)
  );

  ethernet_mac_clock_gate busy_gate (.clk, .enable(stores || !empty || fetched_q != 2'd0 || rst), .gated(busy_clk));

  always_ff @(posedge busy_clk) begin
    level_q   <= level_d;
    whole_q   <= whole - 7'(pop && whole != 7'd0);
    odd_q     <= odd_q != pop;
    ended_q   <= stores && ends;
    drops_q   <= stores && ends && faulty && whole_q != 7'd0;
    wanted_q  <= frees && level_d >= 7'd4 || wanted_q && ram_we;
    late_q    <= reads && frees;
    fetched_q <= reads ? 2'd1 << second_q[0] : 2'd0;
    if (frees) second_q <= second_q + 5'd1;
    if (stores) write_q <= write_q + 6'd1;
    if (drops_q) write_q <= start_q;
    if (rst) begin
      {level_q, whole_q, write_q, odd_q, ended_q, drops_q, wanted_q} <= '0;
      second_q <= 5'd1;
    end
  end
endmodule
