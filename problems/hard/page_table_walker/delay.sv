// The root and the last entry have registers of their own, chosen at the output, and each check
// has a flop, joined only there. Clock gates replace the enables. It takes many more flops.
module page_table_walker (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic [11:0] req_page,
  input  logic [11:0] req_root,
  input  logic [1:0]  req_access,
  input  logic        req_user,
  input  logic        req_sum,
  input  logic        req_mxr,
  output logic        mem_valid,
  output logic [15:0] mem_address,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [19:0] mem_entry,
  output logic        done,
  output logic [1:0]  fault,
  output logic [11:0] frame,
  output logic [1:0]  level,
  output logic        is_global
);
  logic [11:0] number, number_q, root_q, page_q;
  logic [7:0]  offset_q;
  logic [3:0]  index_q;
  logic [1:0]  misaligned_q;
  logic        needs_w_q, takes_r_q, takes_x_q, user_q, takes_u_q, fetch, pointer;
  logic        top_q, below_q, above_q;  // the level is 2, is not 2, and is above 0
  logic        error_q, malformed_q, unprivileged_q, has_right_q, first_q, second_q;
  logic        d, a, g, u, x, w, r, v;

  assign {number, d, a, g, u, x, w, r, v} = mem_entry;

  assign fetch   = req_access == 2'd2;
  assign pointer = !mem_error && v && !(r || w || x || d || a || u);

  assign mem_address = ({root_q, page_q[11:8]} & {16{top_q}})
                     | ({number_q, index_q} & {16{below_q}});
  assign frame       = number_q | 12'(offset_q);
  assign fault       = {
    error_q, !error_q && (malformed_q || unprivileged_q || !has_right_q || misaligned_q != 2'd0)
  };

  logic request_en_l, request_clk;
  always_latch if (!clk) request_en_l = req_ready;
  assign request_clk = clk & request_en_l;

  logic entry_en_l, entry_clk;
  always_latch if (!clk) entry_en_l = mem_ack;
  assign entry_clk = clk & entry_en_l;

  always_ff @(posedge request_clk) begin
    page_q    <= req_page;
    root_q    <= req_root;
    needs_w_q <= req_access[0];
    takes_r_q <= req_access == 2'd0;
    takes_x_q <= fetch || (req_access == 2'd0 && req_mxr);
    user_q    <= req_user;
    takes_u_q <= req_user || (req_sum && !fetch);
  end

  always_ff @(posedge entry_clk) begin
    number_q <= number;
    index_q  <= (page_q[7:4] & {4{!second_q}}) | (page_q[3:0] & {4{!first_q}});
  end

  always_ff @(posedge clk) begin
    req_ready <= rst || done || (req_ready && !req_valid);
    mem_valid <= !rst && ((req_ready && req_valid)
                          || (mem_valid && (!mem_ack || (pointer && above_q))));
    done      <= !rst && mem_valid && mem_ack && !(pointer && above_q);

    top_q     <= req_ready || (first_q && !mem_ack);
    below_q   <= !req_ready && (!first_q || mem_ack);
    first_q   <= !mem_valid || (first_q && !mem_ack);
    second_q  <= mem_valid && (mem_ack ? first_q : second_q);
    above_q   <= !mem_valid || (mem_ack ? first_q : above_q);
    is_global <= mem_valid && (is_global || (mem_ack && g));

    error_q        <= mem_error;
    malformed_q    <= !v || !a || (w && !r);
    unprivileged_q <= u ? !takes_u_q : user_q;
    has_right_q    <= (needs_w_q && w && d) || (takes_r_q && r) || (takes_x_q && x);
    misaligned_q   <= {first_q && number[7:4] != 4'd0, above_q && number[3:0] != 4'd0};
    offset_q       <= page_q[7:0] & {{4{first_q}}, {4{above_q}}};
    level          <= {first_q, second_q};
  end
endmodule
