// Every transmission goes into a log, which is read only after an acknowledgement has skipped some, or after a
// timeout. Each stage holds one short prefix adder or one look-up, and a send is decided from registered flags.
// The pipelines use all three edges that the rules allow, at the price of a log of flops with one-hot pointers.
module congestion_controller (
  input  logic        clk,
  input  logic        rst,
  input  logic        cfg_control,
  input  logic [11:0] cfg_first_psn,
  input  logic [6:0]  cfg_window,
  input  logic [7:0]  cfg_rate,
  input  logic [3:0]  cfg_burst,
  input  logic [9:0]  cfg_timeout,
  input  logic        s_axis_post_tvalid,
  output logic        s_axis_post_tready,
  input  logic [7:0]  s_axis_post_tdata,
  output logic        m_axis_tx_tvalid,
  input  logic        m_axis_tx_tready,
  output logic [12:0] m_axis_tx_tdata,
  output logic [15:0] m_axis_tx_tuser,
  input  logic        s_axis_ack_tvalid,
  input  logic [24:0] s_axis_ack_tdata,
  input  logic [15:0] s_axis_ack_tuser,
  output logic        m_axis_done_tvalid,
  input  logic        m_axis_done_tready,
  output logic [11:0] m_axis_done_tdata
);
  wire [7:0]  ack_psn      = s_axis_ack_tdata[7:0];
  wire [11:0] ack_expected = s_axis_ack_tdata[23:12];
  wire [7:0]  ack_serial   = s_axis_ack_tuser[7:0];

  logic        rst_q;
  logic [11:0] base_q;
  logic [11:0] next_q;
  logic [7:0]  tail_q;     // counts transmissions
  logic [7:0]  horizon_q;  // those from here to the tail are in flight
  logic [7:0]  serial_q;
  logic [7:0]  time_q;
  logic [7:0]  stamp_q;
  logic [63:0] slot_q;     // the latest transmission's place in the log, one-hot
  logic        event_q;    // an acknowledgement or a timeout
  logic        issued_q;
  logic        issued_new_q;

  // The choice of the next descriptor, from flags alone
  logic       token_q;
  logic       control_allows_q;
  logic       window_allows_q;
  logic       log_allows_q;
  logic       scanning_q;
  logic       lost_q;
  logic [7:0] lost_psn_q;

  wire port_free = !m_axis_tx_tvalid || m_axis_tx_tready;
  wire allowed   = port_free && token_q && control_allows_q;
  wire new_ready = window_allows_q && log_allows_q && !scanning_q && !s_axis_post_tready;
  wire send_new  = allowed && new_ready && !lost_q;
  wire send      = allowed && (new_ready || lost_q);

  logic send_clk;
  clock_gate send_gate (.clk, .enable(send || rst), .gated_clk(send_clk));

  wire [4:0] lost_page = lost_psn_q[6] && !next_q[6] ? next_q[11:7] - 5'd1 : next_q[11:7];

  always_ff @(posedge send_clk) begin
    tail_q          <= rst ? 8'd0 : tail_q + 8'd1;
    slot_q          <= rst ? 64'd1 << 63 : {slot_q[62:0], slot_q[63]};
    serial_q        <= tail_q;
    stamp_q         <= time_q;
    m_axis_tx_tdata <= lost_q ? {1'b1, lost_page, lost_psn_q[6:0]} : {1'b0, next_q};
  end

  always_ff @(posedge clk) begin
    rst_q            <= rst;
    issued_q         <= send;
    issued_new_q     <= send_new;
    m_axis_tx_tvalid <= !rst && (send || !port_free);
    time_q           <= rst ? 8'd0 : time_q + 8'd1;
  end

  assign m_axis_tx_tuser = {stamp_q, serial_q};

  // The three limits on sending. The congestion window's follows each acknowledgement at once, without
  // waiting to learn whether a timeout has overtaken it. If one has, the limit is too low for two cycles.
  logic [7:0] window;
  logic       wide;
  logic [7:0] window_limit;
  logic [7:0] window_limit_q;
  logic [7:0] lead;
  logic [7:0] lead_q;
  logic [7:0] answered_q;
  logic       issued_before_q;
  logic       window_fits;
  logic       log_fits;
  logic       control_fits;

  prefix_adder window_end (.a(base_q[7:0]), .b(8'(cfg_window)), .carry(1'b0), .sum(window_limit));
  prefix_adder window_lead (.a(window), .b(~tail_q), .carry(1'b1), .sum(lead));

  headroom window_room (
    .clk, .a(window_limit_q), .b(~next_q[7:0]), .carry(1'b1), .take(send_new), .fits(window_fits)
  );
  headroom log_room (
    .clk, .a({horizon_q[7:6] + 2'd1, horizon_q[5:0]}), .b(~tail_q), .carry(1'b1), .take(send), .fits(log_fits)
  );
  headroom control_room (
    .clk, .a(answered_q), .b(lead_q), .carry(!issued_q), .take(send), .fits(control_fits)
  );

  // At most two packets go out in a row, or three if the window is wide.
  wire pause = send && issued_q && (issued_before_q || !wide);

  always_ff @(posedge clk) begin
    window_limit_q   <= window_limit;
    lead_q           <= lead;
    answered_q       <= rst ? 8'd0 : s_axis_ack_tvalid ? ack_serial + 8'd1 : event_q ? answered_q : horizon_q;
    issued_before_q  <= issued_q;
    window_allows_q  <= window_fits;
    log_allows_q     <= log_fits;
    control_allows_q <= !rst && !rst_q && (!cfg_control || (control_fits && !pause));
  end

  // The shaper keeps one token, and rounds the rate down to 1/64.
  logic [5:0] phase_q;
  logic       earned_q;

  always_ff @(posedge clk) begin
    {earned_q, phase_q} <= rst ? 7'd64 : 7'(phase_q) + 7'(cfg_rate[7:2]);
    token_q             <= earned_q || (token_q && !send);
  end

  // Posts and sequence numbers
  logic [7:0] unsent_q;  // less one
  logic       new_clk;
  logic       post_clk;

  clock_gate new_gate (.clk, .enable(send_new || rst), .gated_clk(new_clk));
  clock_gate post_gate (.clk, .enable(send_new || s_axis_post_tready || rst), .gated_clk(post_clk));

  always_ff @(posedge new_clk) begin
    next_q <= rst ? cfg_first_psn : next_q + 12'd1;
  end

  always_ff @(posedge post_clk) begin
    unsent_q           <= s_axis_post_tready ? s_axis_post_tdata : unsent_q - 8'd1;
    s_axis_post_tready <= rst || (s_axis_post_tready ? !s_axis_post_tvalid : unsent_q == 8'd0);
  end

  // An event lands the transmissions before `landed_q`. Those before `unanswered_q` may be lost.
  logic [9:0] quiet_q;  // counts this edge and the next too
  logic       due_q;
  logic [7:0] unanswered_q;
  logic [7:0] landed_q;
  logic       suspect_q;
  logic [5:0] first_suspect_q;
  logic [5:0] last_suspect_q;
  logic       horizon_clk;

  wire quiet = !s_axis_ack_tvalid && !issued_q;

  logic lands;
  logic skips;

  serial_order order (.early(horizon_q), .late(unanswered_q), .at_or_after(lands), .after(skips));
  clock_gate horizon_gate (.clk, .enable((event_q && lands) || rst_q), .gated_clk(horizon_clk));

  always_ff @(posedge clk) begin
    quiet_q         <= quiet && !rst ? quiet_q + 10'd1 : 10'd2;
    due_q           <= quiet && !rst && quiet_q == cfg_timeout;
    event_q         <= !rst && (s_axis_ack_tvalid || (due_q && !issued_q));
    unanswered_q    <= s_axis_ack_tvalid ? ack_serial : tail_q;
    landed_q        <= s_axis_ack_tvalid ? ack_serial + 8'd1 : tail_q;
    suspect_q       <= event_q && skips;
    first_suspect_q <= horizon_q[5:0];
    last_suspect_q  <= unanswered_q[5:0] - 6'd1;
  end

  always_ff @(posedge horizon_clk) begin
    horizon_q <= rst_q ? 8'd0 : landed_q;
  end

  // Packets acknowledged ahead of the base, by the low bits of their PSNs. A PSN below the base is left
  // out, since its bit may belong to a newer packet by now.
  logic [63:0] selected_q;
  logic        ack_ahead_q;
  logic [7:0]  ack_row_q;
  logic [7:0]  ack_column_q;
  logic        ack_ahead;

  in_window ack_check (.psn(ack_psn), .base(ack_expected[7:0]), .within_64(ack_ahead));

  wire [63:0] set  = crossing(ack_ahead_q ? ack_row_q : 8'd0, ack_column_q);
  wire [63:0] free = 64'(issued_new_q) << m_axis_tx_tdata[5:0];

  function automatic logic [63:0] crossing(input logic [7:0] row, input logic [7:0] column);
    crossing = {8{column}} & {
      {8{row[7]}}, {8{row[6]}}, {8{row[5]}}, {8{row[4]}}, {8{row[3]}}, {8{row[2]}}, {8{row[1]}}, {8{row[0]}}
    };
  endfunction

  always_ff @(posedge clk) begin
    ack_ahead_q  <= ack_ahead;
    ack_row_q    <= 8'(s_axis_ack_tvalid) << ack_psn[5:3];
    ack_column_q <= 8'd1 << ack_psn[2:0];
    selected_q   <= (selected_q | set) & ~free;
  end

  // The scan has three stages: the log's address, the PSN found there, and whether that packet is lost.
  // A lost packet stalls it, and is looked up again in every cycle until it is resent or acknowledged.
  logic        head_valid_q;
  logic [5:0]  head_q;
  logic [63:0] head_slot_q;
  logic [5:0]  last_q;
  logic [11:0] head_entry;
  logic        read_valid_q;
  logic [7:0]  read_psn_q;
  logic [3:0]  read_column_q;
  logic [3:0]  lost_column_q;
  logic        read_ahead;
  logic        lost_ahead;
  logic        head_clk;
  logic        scan_clk;

  // An entry holds the PSN's lowest two bits one-hot as well, which shortens the look-up.
  wire [11:0] entry = {4'd1 << m_axis_tx_tdata[1:0], m_axis_tx_tdata[7:0]};

  for (genvar b = 0; b < 12; b++) begin : log
    logic [63:0] plane_q;

    always_ff @(posedge clk) plane_q <= entry[b] ? plane_q | slot_q : plane_q & ~slot_q;
    assign head_entry[b] = |(plane_q & head_slot_q);
  end

  in_window read_check (.psn(read_psn_q), .base(base_q[7:0]), .within_64(read_ahead));
  in_window lost_check (.psn(lost_psn_q), .base(base_q[7:0]), .within_64(lost_ahead));

  logic [15:0] read_hits;
  logic [15:0] lost_hits;

  for (genvar r = 0; r < 16; r++) begin : rows
    assign read_hits[r] = read_psn_q[5:2] == 4'(r) && |(selected_q[4*r+:4] & read_column_q);
    assign lost_hits[r] = lost_psn_q[5:2] == 4'(r) && |(selected_q[4*r+:4] & lost_column_q);
  end

  wire advance   = !lost_q || allowed;
  wire read_lost = read_valid_q && read_ahead && read_hits == 16'd0;
  wire stay_lost = lost_ahead && lost_hits == 16'd0;

  clock_gate head_gate (.clk, .enable(advance || !head_valid_q), .gated_clk(head_clk));
  clock_gate scan_gate (.clk, .enable(advance), .gated_clk(scan_clk));

  always_ff @(posedge head_clk) begin
    head_q      <= head_valid_q ? head_q + 6'd1 : first_suspect_q;
    head_slot_q <= head_valid_q ? {head_slot_q[62:0], head_slot_q[63]} : 64'd1 << first_suspect_q;
  end

  always_ff @(posedge scan_clk) begin
    read_psn_q    <= head_entry[7:0];
    read_column_q <= head_entry[11:8];
    lost_psn_q    <= read_psn_q;
    lost_column_q <= read_column_q;
  end

  always_ff @(posedge clk) begin
    if (suspect_q) begin
      last_q <= last_suspect_q;
    end
    head_valid_q <= !rst_q && (suspect_q || (head_valid_q && !(advance && head_q == last_q)));
    read_valid_q <= !rst_q && (advance ? head_valid_q : read_valid_q);
    scanning_q   <= !rst_q && (suspect_q || head_valid_q || (read_valid_q && !advance));
    lost_q       <= !rst_q && (advance ? read_lost : stay_lost);
  end

  // The base and the completions
  logic owed_q;
  logic base_clk;
  logic done_clk;

  wire base_moves = s_axis_ack_tvalid && ack_expected[6:0] != base_q[6:0];
  wire done_free  = !m_axis_done_tvalid || m_axis_done_tready;

  clock_gate base_gate (.clk, .enable(s_axis_ack_tvalid || rst), .gated_clk(base_clk));
  clock_gate done_gate (.clk, .enable(done_free), .gated_clk(done_clk));

  always_ff @(posedge base_clk) begin
    base_q <= rst ? cfg_first_psn : ack_expected;
  end

  always_ff @(posedge done_clk) begin
    m_axis_done_tdata <= base_q;
  end

  always_ff @(posedge clk) begin
    owed_q             <= !rst && (base_moves || (owed_q && !done_free));
    m_axis_done_tvalid <= !rst && (owed_q || !done_free);
  end

  window_control control (
    .clk,
    .rst,
    .ack_valid  (s_axis_ack_tvalid),
    .ack_stamp  (s_axis_ack_tuser[15:8]),
    .ack_marked (s_axis_ack_tdata[24]),
    .skipped    (suspect_q),
    .window,
    .wide
  );
endmodule

// Whether one more fits in the next cycle. The room is the sum of the inputs. It is a cycle old, so the last
// two takes are counted apart.
module headroom (
  input  logic       clk,
  input  logic [7:0] a,
  input  logic [7:0] b,
  input  logic       carry,
  input  logic       take,
  output logic       fits
);
  logic [7:0] room_q;
  logic [7:0] room;
  logic       took_q;

  prefix_adder #(.WIDTH(8)) difference (.a, .b, .carry, .sum(room));

  always_ff @(posedge clk) begin
    room_q <= room;
    took_q <= take;
  end

  wire plenty    = room_q[6:2] != 5'd0;
  wire fits_one  = plenty || (took_q ? room_q[1] : room_q[1:0] != 2'd0);
  wire fits_two  = plenty || (took_q ? room_q[1:0] == 2'd3 : room_q[1]);

  assign fits = !room_q[7] && (take ? fits_two : fits_one);
endmodule

// Compares two serial numbers that are less than 128 apart.
module serial_order (
  input  logic [7:0] early,
  input  logic [7:0] late,
  output logic       at_or_after,
  output logic       after
);
  logic [7:0] gap;
  logic [7:0] between;

  prefix_adder #(.WIDTH(8)) inclusive (.a(late), .b(~early), .carry(1'b1), .sum(gap));
  prefix_adder #(.WIDTH(8)) exclusive (.a(late), .b(~early), .carry(1'b0), .sum(between));

  assign at_or_after = !gap[7];
  assign after       = !between[7];
endmodule

// Whether a PSN is one of the 64 from the base.
module in_window (
  input  logic [7:0] psn,
  input  logic [7:0] base,
  output logic       within_64
);
  logic [6:0] low;

  prefix_adder #(.WIDTH(7)) difference (.a({1'b0, psn[5:0]}), .b({1'b0, ~base[5:0]}), .carry(1'b1), .sum(low));

  assign within_64 = low[6] ? psn[7:6] == base[7:6] : psn[7:6] == base[7:6] + 2'd1;
endmodule

// A Kogge-Stone adder
module prefix_adder #(
  parameter int WIDTH = 8
) (
  input  logic [WIDTH-1:0] a,
  input  logic [WIDTH-1:0] b,
  input  logic             carry,
  output logic [WIDTH-1:0] sum
);
  logic [WIDTH-1:0] makes;
  logic [WIDTH-1:0] passes;

  always_comb begin
    passes = a | b;
    makes  = (a & b) | (passes & WIDTH'(carry));
    for (int reach = 1; reach < WIDTH; reach *= 2) begin
      makes  = makes | (passes & (makes << reach));
      passes = passes & (passes << reach);
    end
    sum = a ^ b ^ {makes[WIDTH-2:0], carry};
  end
endmodule

// The window is in 1/32 packet. It grows with time, and each acknowledgement corrects it by its queueing
// delay, its mark, a loss before it, the window's size and the recent congestion. The constants come
// from a numerical search.
module window_control (
  input  logic       clk,
  input  logic       rst,
  input  logic       ack_valid,
  input  logic [7:0] ack_stamp,
  input  logic       ack_marked,
  input  logic       skipped,  // two cycles after its acknowledgement
  output logic [7:0] window,   // signed, in packets
  output logic       wide
);
  localparam int GROWTH = 6, MARK = 37, LOSS = 72, LATE_LOSS = 270;

  // The first stage finds the queueing delay. The origin is the time less the shortest round trip.
  logic [7:0] origin_q;
  logic [7:0] excess;
  logic [7:0] excess_q;
  logic [7:0] stamp_q;
  logic       sample_q;
  logic       marked_q;
  logic       moved_q;

  prefix_adder queueing (.a(origin_q), .b(~ack_stamp), .carry(1'b1), .sum(excess));

  wire shorter = sample_q && excess_q[7] && !moved_q;

  always_ff @(posedge clk) begin
    sample_q <= ack_valid;
    excess_q <= excess;
    stamp_q  <= ack_stamp;
    marked_q <= ack_marked;
    moved_q  <= shorter;
    origin_q <= rst ? -8'd127 : shorter ? stamp_q + 8'd2 : origin_q + 8'd1;
  end

  // The second looks up the correction, with and without a loss.
  logic [7:0] band;  // one-hot: from 0, 2, 4, 6, 8, 12, 16 and 24 edges
  logic [9:0] plain;
  logic [9:0] lossy;
  logic [9:0] plain_q;
  logic [9:0] lossy_q;
  logic [2:0] push_q;
  logic       update_q;

  wire under_32 = excess_q[7:5] == 3'd0;

  assign band = {
    !excess_q[7] && (excess_q[6:5] != 2'd0 || excess_q[4:3] == 2'd3),
    under_32 && excess_q[4:3] == 2'd2,
    under_32 && excess_q[4:2] == 3'd3,
    under_32 && excess_q[4:2] == 3'd2,
    under_32 && excess_q[4:1] == 4'd3,
    under_32 && excess_q[4:1] == 4'd2,
    under_32 && excess_q[4:1] == 4'd1,
    excess_q[7] || excess_q[6:1] == 6'd0
  };

  function automatic logic [9:0] correction(input int index, input int marked, input int lost);
    int cut;
    case (index)
      0:       cut = 1;
      1:       cut = 7;
      2:       cut = 10;
      3:       cut = 3;
      4:       cut = 4;
      5:       cut = 14;
      6:       cut = 11;
      default: cut = 2;
    endcase
    correction = 10'(GROWTH - cut - marked * MARK - lost * (index >= 6 ? LATE_LOSS : LOSS));
  endfunction

  always_comb begin
    plain = 10'd0;
    lossy = 10'd0;
    for (int i = 0; i < 8; i++) begin
      if (band[i]) begin
        plain |= marked_q ? correction(i, 1, 0) : correction(i, 0, 0);
        lossy |= marked_q ? correction(i, 1, 1) : correction(i, 0, 1);
      end
    end
  end

  wire queued = !excess_q[7] && (excess_q[6:3] != 4'd0 || excess_q[2:1] == 2'd3);

  always_ff @(posedge clk) begin
    update_q <= sample_q && !rst;
    plain_q  <= plain;
    lossy_q  <= lossy;
    push_q   <= {marked_q, queued, marked_q};
  end

  // The third adds the slow terms. The pressure is an average of marks and of long delays.
  logic [6:0]  pressure_q;
  logic [6:0]  pressure;
  logic [3:0]  drift;
  logic [3:0]  drift_q;
  logic [5:0]  slow;
  logic [5:0]  slow_q;
  logic [3:0]  for_size_q;
  logic [9:0]  plain_step;
  logic [9:0]  lossy_step;
  logic [9:0]  step_q;
  logic [11:0] window_q;

  prefix_adder #(4) leak (.a(4'(push_q)), .b(~4'(pressure_q[6:4])), .carry(1'b1), .sum(drift));
  prefix_adder #(7) average (.a(pressure_q), .b({{3{drift_q[3]}}, drift_q}), .carry(1'b0), .sum(pressure));
  prefix_adder #(6) slow_sum (.a(6'(pressure_q[6:2])), .b(6'(for_size_q)), .carry(1'b0), .sum(slow));
  prefix_adder #(10) plain_sum (.a(plain_q), .b(~10'(slow_q)), .carry(1'b1), .sum(plain_step));
  prefix_adder #(10) lossy_sum (.a(lossy_q), .b(~10'(slow_q)), .carry(1'b1), .sum(lossy_step));

  always_ff @(posedge clk) begin
    drift_q    <= update_q ? drift : 4'd0;
    pressure_q <= rst ? 7'd0 : pressure;
    for_size_q <= window_q[10] ? 4'd7 : wide ? 4'd3 : window_q[9] ? 4'd2 : 4'd0;
    slow_q     <= slow;
    step_q     <= !update_q ? 10'(GROWTH) : skipped ? lossy_step : plain_step;
  end

  // The fourth updates the window. One that has left its range is put back a cycle later.
  logic [11:0] grown;

  prefix_adder #(12) growth (.a(window_q), .b({{2{step_q[9]}}, step_q}), .carry(1'b0), .sum(grown));

  wire too_small = window_q[11] || window_q[10:5] < 6'd5;
  wire too_large = window_q[10:9] == 2'd3;

  always_ff @(posedge clk) begin
    window_q <= rst ? 12'd384 : too_small ? 12'd160 : too_large ? 12'd1535 : grown;
  end

  assign window = {window_q[11], window_q[11:5]};
  assign wide   = window_q[10:8] >= 3'd3;
endmodule

module clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule
