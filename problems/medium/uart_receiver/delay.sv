// One token times the start bit and another the rest, and the start bit marks the end of the shift
// register. The vote is prepared from the first two samples. It takes twice the flops.
module uart_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       rx,
  output logic       valid,
  output logic [7:0] data,
  output logic       frame_error
);
  logic [8:0] frame_q;
  logic [7:0] timer_n_q, timer;
  logic [5:1] lead_q;
  logic       armed_n_q, armed, waiting_n_q, waiting, stop_q, previous_q, both_q, either_q,
              shift_q, keep_q;
  logic       spurious_n_q, spurious, doubt_n_q, doubt, vote;

  // Stored inverted, which saves gates.
  assign spurious = ~spurious_n_q;
  assign doubt    = ~doubt_n_q;
  assign timer    = ~timer_n_q;
  assign waiting  = ~waiting_n_q;
  assign armed    = ~armed_n_q;

  assign vote        = both_q || (either_q && rx);
  assign data        = frame_q[7:0];
  assign frame_error = !frame_q[8];

  // An idle receiver is armed after a 1, and waits after a 0.
  always_ff @(posedge clk) begin
    previous_q   <= rx;
    both_q       <= previous_q && rx;
    either_q     <= previous_q || rx;
    spurious_n_q <= ~(!rst && lead_q[4] && previous_q && rx);
    doubt_n_q    <= ~(lead_q[4] && (previous_q || rx));

    armed_n_q   <= ~(!rst && rx && (armed || waiting || stop_q || doubt));
    waiting_n_q <= ~(rst || (!rx && (waiting || stop_q || spurious)));
    stop_q      <= !rst && timer[6] && !frame_q[0];
    valid       <= !rst && stop_q;
    keep_q      <= !armed;
    shift_q     <= armed || lead_q[4] || timer[6];

    lead_q    <= rst ? 5'd0 : {lead_q[4] && !(previous_q && rx), lead_q[3:1], armed && !rx};
    timer_n_q <= ~(rst ? 8'd0 : {timer[6] && frame_q[0], timer[5:0],
                             timer[7] || (lead_q[5] && !(doubt && rx))});
  end

  logic frame_en_l, frame_clk;
  always_latch if (!clk) frame_en_l = shift_q;
  assign frame_clk = clk & frame_en_l;

  always_ff @(posedge frame_clk) frame_q <= {vote, frame_q[8:1]} | {9{!keep_q}};
endmodule
