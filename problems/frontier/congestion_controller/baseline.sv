// Every transmission goes into a log, and its tag holds its place there and the time. An acknowledgement
// moves the log's horizon past the transmission that it answers. Entries behind the horizon are dropped
// if their packets are acknowledged, and resent if not. The congestion window follows a linear law in the
// marks, the losses and the trend of the delay, with gains from a numerical search, and is paced out.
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
  wire [11:0] ack_psn      = s_axis_ack_tdata[11:0];
  wire [11:0] ack_expected = s_axis_ack_tdata[23:12];
  wire        ack_marked   = s_axis_ack_tdata[24];
  wire [6:0]  ack_serial   = s_axis_ack_tuser[6:0];
  wire [8:0]  ack_stamp    = s_axis_ack_tuser[15:7];

  logic [11:0] base_q;
  logic [11:0] next_q;
  logic [8:0]  unsent_q;
  logic [8:0]  time_q;
  logic [63:0] selected_q;  // by the low bits of the PSN: acknowledged ahead of the base

  // Entries from the head to the horizon have landed, and those from there to the tail are in flight.
  logic [7:0] log_q [64];
  logic [6:0] head_q;
  logic [6:0] horizon_q;
  logic [6:0] tail_q;

  wire [6:0] in_flight = tail_q - horizon_q;
  wire [6:0] landed    = horizon_q - head_q;
  wire [6:0] logged    = tail_q - head_q;
  wire [6:0] ack_age   = tail_q - ack_serial;
  wire       ack_lands = s_axis_ack_tvalid && ack_age <= in_flight;

  wire [7:0] head_psn    = log_q[head_q[5:0]];
  wire [7:0] head_offset = head_psn - base_q[7:0];
  wire       head_acked  = head_offset[7:6] != 2'd0 || selected_q[head_psn[5:0]];
  wire       head_lost   = landed != 7'd0 && !head_acked;
  wire       head_done   = landed != 7'd0 && head_acked;

  // The choice of the next descriptor
  logic shaper_allows;
  logic control_allows;

  wire [6:0]  span       = next_q[6:0] - base_q[6:0];
  wire        none_lost  = landed == 7'd0 || (landed == 7'd1 && head_acked);
  wire        new_ready  = none_lost && unsent_q != 9'd0 && span < cfg_window && !logged[6];
  wire        port_free  = !m_axis_tx_tvalid || m_axis_tx_tready;
  wire        allowed    = port_free && shaper_allows && (control_allows || !cfg_control);
  wire        send_again = allowed && head_lost;
  wire        send_new   = allowed && new_ready;
  wire        send       = send_again || send_new;
  wire [11:0] send_psn   = head_lost ? base_q + 12'(head_offset[5:0]) : next_q;

  always_ff @(posedge clk) begin
    if (rst) begin
      m_axis_tx_tvalid <= 1'b0;
    end else if (port_free) begin
      m_axis_tx_tvalid <= send;
    end
    if (send) begin
      m_axis_tx_tdata <= {head_lost, send_psn};
      m_axis_tx_tuser <= {time_q, tail_q};
      log_q[tail_q[5:0]] <= send_psn[7:0];
    end
  end

  // Posts and sequence numbers
  assign s_axis_post_tready = unsent_q == 9'd0;

  always_ff @(posedge clk) begin
    if (rst) begin
      unsent_q <= 9'd0;
      next_q   <= cfg_first_psn;
      base_q   <= cfg_first_psn;
      time_q   <= 9'd0;
    end else begin
      time_q <= time_q + 9'd1;
      if (s_axis_post_tvalid && s_axis_post_tready) begin
        unsent_q <= 9'(s_axis_post_tdata) + 9'd1;
      end
      if (send_new) begin
        unsent_q <= unsent_q - 9'd1;
        next_q   <= next_q + 12'd1;
      end
      if (s_axis_ack_tvalid) begin
        base_q <= ack_expected;
      end
    end
  end

  // A PSN below the base is left out, since its bit may belong to a newer packet by now.
  wire [11:0] ack_offset = ack_psn - ack_expected;

  always_ff @(posedge clk) begin
    if (s_axis_ack_tvalid && !ack_offset[11]) begin
      selected_q[ack_psn[5:0]] <= 1'b1;
    end
    if (send_new) begin
      selected_q[next_q[5:0]] <= 1'b0;
    end
  end

  // The timeout, and the log's pointers
  logic       issued_q;
  logic [9:0] quiet_q;  // counts this edge too

  wire quiet     = !s_axis_ack_tvalid && !issued_q;
  wire timed_out = quiet && quiet_q == cfg_timeout;

  always_ff @(posedge clk) begin
    issued_q <= send;
    quiet_q  <= quiet && !rst ? quiet_q + 10'd1 : 10'd1;
    if (rst) begin
      head_q    <= 7'd0;
      horizon_q <= 7'd0;
      tail_q    <= 7'd0;
    end else begin
      if (head_done || send_again) begin
        head_q <= head_q + 7'd1;
      end
      if (timed_out) begin
        horizon_q <= tail_q;
      end else if (ack_lands) begin
        horizon_q <= ack_serial + 7'd1;
      end
      if (send) begin
        tail_q <= tail_q + 7'd1;
      end
    end
  end

  // Completions
  always_ff @(posedge clk) begin
    if (rst) begin
      m_axis_done_tvalid <= 1'b0;
      m_axis_done_tdata  <= cfg_first_psn;
    end else if (!m_axis_done_tvalid || m_axis_done_tready) begin
      m_axis_done_tvalid <= base_q != m_axis_done_tdata;
      m_axis_done_tdata  <= base_q;
    end
  end

  token_bucket shaper (
    .clk,
    .rst,
    .rate   (cfg_rate),
    .burst  (cfg_burst),
    .send,
    .allows (shaper_allows)
  );

  window_control control (
    .clk,
    .rst,
    .ack_valid (s_axis_ack_tvalid),
    .ack_trip  (time_q - ack_stamp),
    .ack_marked,
    .ack_skips (ack_age < in_flight),
    .timed_out,
    .in_flight,
    .send,
    .allows    (control_allows)
  );
endmodule

// A packet costs 256 tokens.
module token_bucket (
  input  logic       clk,
  input  logic       rst,
  input  logic [7:0] rate,
  input  logic [3:0] burst,
  input  logic       send,
  output logic       allows
);
  logic [11:0] tokens_q;

  wire [3:0]  whole    = tokens_q[11:8] - 4'(send);
  wire [11:0] tokens_d = {whole, tokens_q[7:0]} + 12'(rate);

  assign allows = tokens_q[11:8] != 4'd0;

  always_ff @(posedge clk) begin
    if (rst) begin
      tokens_q <= 12'd0;
    end else if (tokens_d[11:8] == burst) begin
      tokens_q <= {burst, 8'd0};
    end else begin
      tokens_q <= tokens_d;
    end
  end
endmodule

// The window is in 1/256 packet. It grows with time, whatever the round trip, and each acknowledgement
// corrects it. The delay and its average pull opposite ways, so a rising delay shrinks the window but a
// longer route does not. Likewise a first mark counts for more than one of many.
module window_control (
  input  logic       clk,
  input  logic       rst,
  input  logic       ack_valid,
  input  logic [8:0] ack_trip,
  input  logic       ack_marked,
  input  logic       ack_skips,
  input  logic       timed_out,
  input  logic [6:0] in_flight,
  input  logic       send,
  output logic       allows
);
  localparam logic [13:0] FIRST_WINDOW = 14'd4032;
  localparam logic [13:0] LEAST_WINDOW = 14'd1792;

  // The first stage holds the acknowledgement.
  logic       sample_q;
  logic [8:0] trip_q;
  logic       sample_marked_q;
  logic       sample_skips_q;

  always_ff @(posedge clk) begin
    sample_q <= ack_valid;
    if (ack_valid) begin
      trip_q          <= ack_trip;
      sample_marked_q <= ack_marked;
      sample_skips_q  <= ack_skips;
    end
  end

  // The second finds the queueing delay, as the excess over the shortest round trip.
  logic [8:0]  least_trip_q;
  logic [11:0] mean_trip_q;  // in 1/8 edge
  logic        update_q;
  logic [4:0]  delay_q;
  logic        marked_q;
  logic        skips_q;

  wire [9:0]  excess     = 10'(trip_q) - 10'(least_trip_q);
  wire [12:0] trip_error = {1'b0, trip_q, 3'd0} - 13'(mean_trip_q);

  always_ff @(posedge clk) begin
    update_q <= sample_q && !rst;
    if (sample_q) begin
      delay_q  <= excess[9] ? 5'd0 : excess[8:5] != 4'd0 ? 5'd31 : excess[4:0];
      marked_q <= sample_marked_q;
      skips_q  <= sample_skips_q;
    end
    if (rst) begin
      least_trip_q <= 9'd511;
      mean_trip_q  <= 12'd256;
    end else if (sample_q) begin
      mean_trip_q <= mean_trip_q + {{2{trip_error[12]}}, trip_error[12:3]};
      if (excess[9]) begin
        least_trip_q <= trip_q;
      end
    end
  end

  // The third updates the window and the averages.
  logic [13:0] window_q;
  logic [7:0]  mean_delay_q;  // in 1/8 edge
  logic [7:0]  mean_marks_q;  // in 1/256
  logic [9:0]  standing_q;    // rises while the queue stands, and falls fast when it drains

  wire [8:0]  delay_error = {1'b0, delay_q, 3'd0} - 9'(mean_delay_q);
  wire [8:0]  marks_error = {1'b0, {8{marked_q}}} - 9'(mean_marks_q);
  wire        queued      = delay_q >= 5'd6;
  wire [10:0] standing_d  = 11'(standing_q) + (queued ? 11'd16 : -11'd81);

  wire [11:0] for_mean_delay = (12'(mean_delay_q) * 12'd12) >> 3;
  wire [11:0] for_delay      = 12'(delay_q) * 12'd8;
  wire [11:0] for_empty      = delay_q <= 5'd1 ? 12'd52 : 12'd0;
  wire [11:0] for_mark       = marked_q ? 12'd207 : 12'd0;
  wire [11:0] for_mean_marks = (12'(mean_marks_q[7:4]) * 12'd26 + 12'd3) >> 2;
  wire [11:0] for_standing   = (12'(standing_q[9:6]) * 12'd12 + 12'd1) >> 1;
  wire [11:0] for_size       = (12'(window_q[13:9]) * 12'd9) >> 2;
  wire [11:0] for_loss       = !skips_q ? 12'd0 : delay_q >= 5'd15 ? 12'd536 : 12'd176;

  wire [11:0] increase = for_mean_delay + for_empty;
  wire [11:0] decrease = 12'd53 + for_delay + for_mark + for_mean_marks + for_standing + for_size + for_loss;

  wire [11:0] step     = (update_q ? increase - decrease : 12'd0) + (in_flight != 7'd0 ? 12'd29 : 12'd0);
  wire [14:0] window_d = 15'(window_q) + {{3{step[11]}}, step};

  always_ff @(posedge clk) begin
    if (rst) begin
      window_q <= FIRST_WINDOW;
    end else if ((timed_out && in_flight != 7'd0) || window_d < 15'(LEAST_WINDOW)) begin
      window_q <= LEAST_WINDOW;
    end else if (!window_d[14]) begin
      window_q <= window_d[13:0];
    end
    if (rst) begin
      mean_delay_q <= 8'd0;
      mean_marks_q <= 8'd0;
      standing_q   <= 10'd0;
    end else if (update_q) begin
      mean_delay_q <= mean_delay_q + {delay_error[8], delay_error[8:2]};
      mean_marks_q <= mean_marks_q + {{3{marks_error[8]}}, marks_error[8:4]};
      standing_q   <= standing_d[10] ? {10{queued}} : standing_d[9:0];
    end
  end

  // The pacer earns credit in proportion to the window, and a packet costs in proportion to the round trip.
  logic [15:0] credit_q;

  wire [15:0] price    = 16'({mean_trip_q, 3'd0}) + 16'd256;
  wire [15:0] earnings = (16'(window_q[13:4]) * 16'd42) >> 3;
  wire [15:0] left     = send && allows ? credit_q - price : credit_q;

  assign allows = credit_q >= price && {in_flight, 8'd0} < 15'(window_q);

  always_ff @(posedge clk) begin
    if (rst) begin
      credit_q <= 16'd0;
    end else begin
      credit_q <= left < price + 16'd1344 ? left + earnings : left;
    end
  end
endmodule
